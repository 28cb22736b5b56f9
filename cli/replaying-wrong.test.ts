import { expect, it } from 'vitest';
import { replayWrong } from './replaying-wrong.ts';

it('gives no result while the hub is still reading older reports', async () => {
  const hub: any = { call: async () => ({ figures: [{}], unread: 3, cases: [] }) };
  await expect(replayWrong(hub, { since: '7d' }, {})).rejects.toThrow('yet to read 3 older reports');
});
