import { expect, test, vi } from 'vitest';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import { testStore } from '../../../test/support/journal.ts';

/** No cluster lags on demand, so the server's answers are made those of a leader that has yet to store anything. */
async function behindLaggingLeader() {
  const hub = await (await testStore()).open();
  const [message] = hub.index.messages.ofTrace(await hub.begin('a'));
  const { streams } = hub.store.manager;
  const info = await streams.info('SIGNALBOX_EVENTS');
  const lag = [
    vi.spyOn(streams, 'getMessage').mockResolvedValue(null),
    vi.spyOn(streams, 'info').mockResolvedValue({ ...info, state: { ...info.state, last_seq: 0 } }),
  ];
  return { hub, message, lag };
}

test('a message that a replica handed on first is read once the leader has it', async () => {
  const { hub, message, lag } = await behindLaggingLeader();

  const fetched = hub.journal.fetch(message);
  await expect.poll(() => lag[1].mock.calls.length).toBeGreaterThan(3);
  for (const spy of lag) spy.mockRestore();

  expect(JSON.parse((await fetched).label)).toMatchObject({ trace: message.trace, id: 'event' });
});

test('a leader that stays behind is a temporary failure, and only a removed message a lasting one', async () => {
  const { hub, message, lag } = await behindLaggingLeader();
  await expect(hub.journal.fetch(message)).rejects.toThrow(Unavailable);

  for (const spy of lag) spy.mockRestore();
  await hub.store.manager.streams.deleteMessage('SIGNALBOX_EVENTS', message.sequence);
  await expect(hub.journal.fetch(message)).rejects.toThrow(Refused);
});
