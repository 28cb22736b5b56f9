import { expect, test, vi } from 'vitest';
import { Unavailable } from '../../../schemas/errors.ts';
import { Broker } from './broker.ts';

test('a hub that lost its lease while it recorded its intent does not go on to write', async () => {
  let isHeld = true;
  const call = vi.fn();
  const parts: any = {
    setup: { project: () => undefined, redact: (value: unknown) => value },
    toolbox: { contractOf: () => ({ writes: true }), whyApprove: () => undefined, call },
    journal: { append: async () => (isHeld = false) },
  };
  const broker = new Broker(parts, {
    event: {} as any,
    dispatch: { grant: { supported: ['push'], limits: { calls_per_run: 1 } } } as any,
    earlier: [],
    assertHeld() {
      if (!isHeld) throw new Unavailable('another hub has the run');
    },
  });

  await expect(broker.call('push', {}, new AbortController().signal)).rejects.toThrow('another hub');
  expect(call).not.toHaveBeenCalled();
});
