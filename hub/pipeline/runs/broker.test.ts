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

test('calls that end together share a write, and none is answered before it', async () => {
  const writes: { kinds: string[]; finish(): void }[] = [];
  const parts: any = {
    setup: { project: () => undefined },
    toolbox: { contractOf: () => ({}), whyApprove: () => undefined, call: async (_: string, n: number) => n },
    journal: {
      append: ({ records }: any) =>
        new Promise<void>((finish) => writes.push({ kinds: records.map(({ kind }: any) => kind), finish })),
    },
  };
  const grant = { supported: ['read'], limits: { calls_per_run: 9 } };
  const dispatch: any = { kind: 'dispatch', grant };
  const broker = new Broker(parts, { event: {} as any, dispatch, earlier: [], assertHeld() {} });
  const answers: unknown[] = [];
  const read = (n: number) =>
    broker.call('read', n, new AbortController().signal).then((got) => answers.push(got));

  const first = [read(1), read(2)];
  await vi.waitUntil(() => writes[0]);
  const later = [read(3), read(4)];
  expect(answers).toEqual([]);
  writes[0].finish();
  await Promise.all(first);
  await vi.waitUntil(() => writes[1]);
  expect(answers).toEqual([1, 2]);
  writes[1].finish();
  await Promise.all(later);
  expect(writes.map(({ kinds }) => kinds)).toEqual([
    ['dispatch', 'call', 'call'],
    ['call', 'call'],
  ]);
});
