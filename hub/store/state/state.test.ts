import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { connectToNats } from '../../../bus/connect.ts';
import { DAY, HOUR, jumpDate, passTime } from '../../../test/support/clock.ts';
import { startNats } from '../../../test/support/nats.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { forgetOlderThan } from '../ageing.ts';
import { openStore, type Store } from '../jetstream/store.ts';
import { SteadyClock } from '../journal/steady-clock.ts';
import { State } from './state.ts';

let store: Store;
let state: State;

beforeAll(async () => {
  const nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
  store = await openStore(nats);
  state = new State({ bucket: store.state, manager: store.manager, key: randomBytes(32) });
});

test('writers that race lose no update, the first included', async () => {
  const counters = state.table('counters', z.number());

  await Promise.all(Array.from({ length: 12 }, () => counters.update('a', (count = 0) => count + 1)));

  expect(await counters.entries()).toEqual(new Map([['a', 12]]));
});

test('a table is listed without a consumer, which a cluster may put on a replica that is behind', async () => {
  const [pets, others] = [state.table('pets', z.number()), state.table('pets-too', z.number())];
  for (const name of ['cat', 'dog', 'fish.gold']) await pets.set(name, 1);
  await others.set('owl', 1);
  await pets.set('cat', 2);
  await pets.delete('dog');

  expect(Object.fromEntries(await pets.entries())).toEqual({ cat: 2, 'fish.gold': 1 });
  expect((await store.state.status()).streamInfo.state.consumer_count).toBe(0);
});

test('a value moved to another name does not open', async () => {
  const roles = state.table('roles', z.string());
  await roles.update('alice', () => 'admin');

  await store.state.put('roles.mallory', (await store.state.get('roles.alice'))?.value ?? '');

  await expect(roles.get('mallory')).rejects.toThrow('authenticate');
});

test('old values are forgotten, in their own table alone, and never because of the date', async () => {
  const parts: any = { state, store, journal: { clock: new SteadyClock() } };
  parts.journal.clock.witness(Date.now());
  const [brief, lasting] = [state.table('brief', z.number()), state.table('lasting', z.number())];
  await lasting.update('a', () => 1);
  await brief.update('a', () => 1);
  await brief.update('b', () => 1);
  await forgetOlderThan(brief, HOUR, parts);

  jumpDate(730 * DAY);
  await forgetOlderThan(brief, HOUR, parts);
  expect(await brief.get('a')).toBe(1);

  passTime(HOUR);
  await brief.update('b', () => 2);
  await forgetOlderThan(brief, HOUR, parts);
  expect([await brief.get('a'), await brief.get('b'), await lasting.get('a')]).toEqual([undefined, 2, 1]);
});
