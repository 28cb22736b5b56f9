import { expect, test, vi } from 'vitest';
import { Presence } from './presence.ts';
import { Quarantine } from './quarantine.ts';

/** This hub's replica has fallen silent, and another hub's serves. */
function afterALoss() {
  const [presence, quarantine] = [new Presence('own'), new Quarantine()];
  const hear = (service: string) => presence.hear(service, { state: 'serving', service, runs: [] } as any);
  async function beats(count: number) {
    for (let beat = 0; beat < count; beat++) {
      hear('other');
      presence.tick();
      quarantine.tick();
    }
    await new Promise(setImmediate);
  }
  const sentTo = vi.fn();
  const enterSuspect = () =>
    void quarantine
      .enter(1, () => presence.takesSuspects, new AbortController().signal)
      .then(() => sentTo(presence.nextService()));
  hear('own');
  return { presence, hear, beats, sentTo, enterSuspect };
}

test("a run that may have ended this hub's replica waits for the next one, and spares another hub's", async () => {
  const { presence, hear, beats, sentTo, enterSuspect } = afterALoss();
  await beats(6);
  expect(presence.nextService()).toBe('other');

  enterSuspect();
  await beats(10);
  expect(sentTo).not.toHaveBeenCalled();

  hear('own');
  await beats(1);
  expect(sentTo).toHaveBeenCalledWith('own');
});

test('it does not wait for ever for a replica that cannot start', async () => {
  const { beats, sentTo, enterSuspect } = afterALoss();
  await beats(6);
  enterSuspect();
  await beats(60);
  expect(sentTo).toHaveBeenCalledWith('other');
});
