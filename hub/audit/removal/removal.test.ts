import { randomBytes } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { DAY, HOUR, jumpDate, passTime } from '../../../test/support/clock.ts';
import { act, type TestJournal, testStore } from '../../../test/support/journal.ts';
import { filesHolding } from '../../../test/support/search-files.ts';
import { BODIES } from '../../store/format/streams.ts';
import { chunksOf, readBody, storeBody } from '../../store/jetstream/bodies.ts';
import { guardRoom, roomLeft } from '../room.ts';
import { erasedPositions } from './erase.ts';
import { applyExpiry, dueExpiry } from './expiry.ts';
import { sweepOrphans } from './orphans.ts';
import { quotationsOf } from './quotations.ts';
import { confirmClock, overdueMs } from './retention.ts';
import { Shredder } from './shredder.ts';

const longText = () => randomBytes(100_000).toString('hex');
const bodyMessages = async ({ store }: TestJournal) =>
  (await store.manager.streams.info(BODIES.name)).state.messages;
const actionsOf = async (hub: TestJournal, trace: string) =>
  (await hub.journal.read(trace)).map(({ action }: any) => action);

describe('erasure', () => {
  test("overwrites a trace's messages and bodies on disk, and the journal still verifies", async () => {
    const { open, server } = await testStore();
    const hub = await open();
    const [before, trace, after] = [
      await hub.write('a'),
      await hub.write('b', longText()),
      await hub.write('c'),
    ];
    const messages = hub.index.messages.ofTrace(trace);
    const stored = [
      ...(await Promise.all(messages.map(async (message) => (await hub.journal.fetch(message)).payload))),
      await readBody(hub.store, messages[0].bodies[0]),
    ].map((bytes) => Buffer.from(bytes ?? []).subarray(0, 48));
    expect(stored.map((bytes) => filesHolding(server.dir, bytes).length)).toEqual([1, 1, 1, 1]);

    expect(await hub.erase(trace)).toBe(3);

    expect(stored.flatMap((bytes) => filesHolding(server.dir, bytes))).toEqual([]);
    for (const each of [hub, await open()]) {
      expect(await actionsOf(each, trace)).toEqual(['erase']);
      expect(each.index.traces.outcomeOf(trace)).toBe('erased');
      expect(each.index.traces.find({ refs: ['cb'], limit: 9 })).toEqual([]);
      expect([...(await actionsOf(each, before)), ...(await actionsOf(each, after))]).toHaveLength(6);
      expect(await each.verify()).toMatchObject({ ok: true, messages: { intact: 7, erased: 3 } });
    }
  });

  test('cancels pending work on every hub, and removes what a run in hand still writes', async () => {
    const { open } = await testStore();
    const [hub, other] = [await open(), await open()];
    const trace = await hub.begin('a');
    await other.journal.caughtUp();
    const onTask = vi.fn();
    other.index.on('task', onTask);

    await hub.erase(trace);
    await other.journal.caughtUp();
    expect(onTask.mock.calls).toMatchObject([[{ trace, state: 'skipped' }]]);
    expect(other.index.tasks.inState('pending')).toEqual([]);

    const late = { stream: 'runs', trace, id: 'late', records: [act('call')] } as any;
    await expect(other.journal.append(late)).rejects.toThrow('was erased');
    // As a hub that has not yet seen the tombstone.
    vi.spyOn(other.index.erasures, 'forbids').mockReturnValueOnce(false);
    await other.journal.appendAndIndex(late);
    expect(await actionsOf(other, trace)).toEqual(['erase']);

    await other.eraser.finishAll();
    expect(await hub.verify()).toMatchObject({ ok: true, messages: { erased: 2 } });
  });

  test('that a crash cut short is finished by the next hub', async () => {
    const { open } = await testStore();
    const hub = await open();
    const trace = await hub.write('a', longText());
    vi.spyOn(hub.store.manager.streams, 'deleteMessage').mockRejectedValueOnce(new Error('killed'));
    await expect(hub.erase(trace)).rejects.toThrow('killed');

    const next = await open();
    expect(await actionsOf(next, trace)).toEqual(['erase']);
    await next.eraser.finishAll();
    expect(await bodyMessages(next)).toBe(0);
    expect(await next.verify()).toMatchObject({ ok: true, messages: { erased: 3 } });
  });

  test('is not taken for a loss when the server that answers has not yet stored the tombstone', async () => {
    const hub = await (await testStore()).open();
    const trace = await hub.write('a');
    await hub.erase(trace);

    const { streams } = hub.store.manager;
    const [info, getMessage] = [streams.info.bind(streams), streams.getMessage.bind(streams)];
    let roundsBehind = 2;
    vi.spyOn(streams, 'info').mockImplementation(async (name) => {
      const found = await info(name);
      return roundsBehind-- > 0 ? { ...found, state: { ...found.state, last_seq: 1 } } : found;
    });
    vi.spyOn(streams, 'getMessage').mockImplementation(async (name, query) =>
      roundsBehind > 0 ? null : getMessage(name, query),
    );
    expect([...(await erasedPositions(hub, trace))]).toEqual(['events 1', 'runs 1', 'receipts 1']);
  });

  test('is refused on a compressed stream where NATS would destroy the neighbours', async () => {
    const hub = await (await testStore()).open();
    await hub.store.manager.streams.update('SIGNALBOX_RUNS', { compression: 's2' as any });
    const trace = await hub.write('a');
    const onServer = (version: string) =>
      vi.spyOn(hub.nats, 'info', 'get').mockReturnValue({ version } as any);

    onServer('2.11.6');
    await expect(hub.erase(trace)).rejects.toThrow(/SIGNALBOX_RUNS has "compression: s2".*2\.11\.7/);
    expect(await actionsOf(hub, trace)).toEqual(['event', 'report', 'receipt']);
    onServer('2.11.7');
    expect((await Shredder.of(hub)).fragile).toEqual([]);
  });

  test('of a body, as at its expiry, spares the neighbours in a compressed block', async () => {
    const { open, server } = await testStore();
    const hub = await open();
    // A limit this low makes the blocks small, and NATS compresses each once it is full.
    const { config } = await hub.store.manager.streams.info(BODIES.name);
    await hub.store.manager.streams.delete(BODIES.name);
    await hub.store.manager.streams.add({ ...config, compression: 's2' as any, max_bytes: 120_000 });
    const names = Array.from({ length: 40 }, (_, count) => `body-${count}`);
    for (const name of names) await storeBody(hub.store, 'trace', name, Buffer.alloc(2000, name));

    await (await Shredder.of(hub)).body(names[3]);

    await server.kill();
    await server.start();
    const { store } = await open();
    const bodies = await Promise.all(names.map((name) => readBody(store, name)));
    expect(names.filter((name, at) => !bodies[at]?.equals(Buffer.alloc(2000, name)))).toEqual([names[3]]);
  });

  test('finds the copies of an event that people asked for, and no trace that only names it', async () => {
    const hub = await (await testStore()).open();
    const open = async (name: string, ...records: any[]) => {
      const trace = hub.keyring.hash(name);
      await hub.journal.append({
        stream: 'events',
        trace,
        id: 'event',
        opens: { type: 'test_result' },
        records,
      });
      return trace;
    };
    const original = await hub.write('a');
    const copy = await open('copy', act('ask fix about', original), { kind: 'event' });
    const copyOfCopy = await open('again', act('ask fix about', copy), { kind: 'event' });
    await open('look-up', act('call trace', original));

    expect(await quotationsOf(hub, hub.index.traces.get(original) as any)).toEqual({
      quoting: [copy, copyOfCopy],
      unreadable: [],
    });
  });

  test('keeps who looked at the trace, and excuses no gap but those that its tombstone names', async () => {
    const hub = await (await testStore()).open();
    const trace = await hub.write('a');
    await hub.journal.append({
      stream: 'receipts',
      trace,
      id: 'look',
      access: true,
      records: [act('export')],
    });
    await hub.erase(trace);
    expect(await actionsOf(hub, trace)).toEqual(['erase', 'export']);

    await hub.remove('receipts', 2);
    expect((await hub.verify()).problems).toMatchObject([{ state: 'missing', trace_id: trace, sequence: 2 }]);
    await hub.remove('events', 2);
    expect(await hub.verify()).toMatchObject({ messages: { erased: 0, missing: 5 } });
  });
});

describe('retention', () => {
  const passDays = (days: number) => passTime(days * DAY);
  async function expire(hub: TestJournal) {
    await hub.sealer.sealEverything();
    const expiry = await dueExpiry(hub, hub.seals);
    if (expiry) {
      await hub.sealer.seal(expiry);
      await applyExpiry(hub, expiry, new AbortController().signal);
    }
    return expiry?.through;
  }
  const listed = (hub: TestJournal) =>
    hub.index.traces.find({ limit: 99, oldestFirst: true }).map(({ trace }) => trace);

  test('removes a trace after 400 days, with its bodies, seals and index rows, and the journal still verifies', async () => {
    const { open } = await testStore();
    const hub = await open();
    const old = await hub.write('old', longText());
    passDays(399);
    const young = await hub.write('young');
    expect(await expire(hub)).toBeUndefined();

    passDays(2);
    expect(await expire(hub)).toEqual({ events: 1, runs: 1, receipts: 1, seals: 1 });

    expect(await bodyMessages(hub)).toBe(0);
    for (const each of [hub, await open()]) {
      expect(listed(each)).toEqual([young]);
      expect([...each.index.messages.ofTrace(old), ...each.index.tasks.ofTrace(old)]).toEqual([]);
      expect(await each.verify()).toMatchObject({ ok: true, messages: { intact: 3, expired: 3 } });
    }
  });

  test.for([730, -730, 1, -1])(
    'is neither early nor late after the date was wrong by %i days',
    async (days) => {
      const { open } = await testStore();
      const first = await open();
      const before = await first.write('before');
      passDays(399.5);
      await expire(first);

      jumpDate(days * DAY);
      const misled = await open();
      const during = await misled.write('during');
      expect(await expire(misled)).toBeUndefined();
      jumpDate(-days * DAY);
      const hub = await open();
      await expire(hub);
      expect(listed(hub)).toEqual([before, during]);

      passDays(399.5);
      await expire(hub);
      expect(listed(hub)).toEqual([during]);
      passDays(1);
      await expire(hub);
      expect(listed(hub)).toEqual([]);
      expect(await hub.verify()).toMatchObject({ ok: true });
    },
  );

  test('counts a long stop once the date is confirmed, and goes on from there', async () => {
    const { open } = await testStore();
    const first = await open();
    await first.write('old');
    passDays(100);
    const young = await first.write('young');
    jumpDate(350 * DAY);

    const hub = await open();
    const fresh = await hub.write('fresh');
    expect(await expire(hub)).toBeUndefined();
    expect(Math.round((await overdueMs(hub, hub.seals)) / DAY)).toBe(50);
    await confirmClock(hub, hub.seals);
    await expire(hub);
    expect([listed(hub), await overdueMs(hub, hub.seals)]).toEqual([[young, fresh], 0]);

    jumpDate(730 * DAY);
    expect(await expire(hub)).toBeUndefined();
    passDays(51);
    await expire(hub);
    expect(listed(hub)).toEqual([fresh]);
  });

  test('goes on from the dates of seals that have no steady time', async () => {
    const { open } = await testStore();
    const earlier = await open();
    vi.spyOn(earlier.journal.clock, 'now').mockReturnValue(undefined as any);
    await earlier.write('old');
    jumpDate(399 * DAY);
    const young = await earlier.write('young');

    jumpDate(730 * DAY);
    const hub = await open();
    expect(await expire(hub)).toBeUndefined();
    passDays(2);
    await expire(hub);
    expect(listed(hub)).toEqual([young]);
  });

  test('never passes pending work, and takes it once it is done', async () => {
    const { open } = await testStore();
    const hub = await open();
    await hub.write('a');
    const [pending, later] = [await hub.begin('b'), await hub.write('c')];
    passDays(401);

    await expire(hub);
    expect(listed(hub)).toEqual([pending, later]);
    expect(await actionsOf(hub, later)).toEqual(['event', 'report', 'receipt']);

    await hub.finish(pending);
    await expire(hub);
    const next = await open();
    expect([listed(next), next.index.tasks.inState('pending')]).toEqual([[], []]);
    await next.write('d');
    expect(await next.verify()).toMatchObject({ ok: true, messages: { expired: 7 } });
  });

  test('does not cover up a removed record that is not yet due', async () => {
    const { open } = await testStore();
    const hub = await open();
    const trace = await hub.write('a');
    await hub.write('b');
    await hub.remove('events', 1);

    const next = await open();
    expect(await expire(next)).toBeUndefined();
    expect((await next.verify()).problems).toMatchObject([{ state: 'missing', trace_id: trace }]);
  });

  test('lets a tombstone go together with the gaps that it explained', async () => {
    const hub = await (await testStore()).open();
    await hub.erase(await hub.write('a'));
    passDays(401);
    await expire(hub);
    expect(listed(hub)).toEqual([]);
    expect(await hub.verify()).toMatchObject({ ok: true, messages: { expired: 4, erased: 0 } });
  });

  test('removes old bodies that no message names, whole or half written', async () => {
    const hub = await (await testStore()).open();
    const trace = await hub.write('a', longText());
    await storeBody(hub.store, trace, 'lost-to-a-duplicate', Buffer.from('body'));
    await hub.store.client.publish(chunksOf('HALF'), 'chunk');

    await sweepOrphans(hub);
    jumpDate(DAY);
    await sweepOrphans(hub);
    expect(await bodyMessages(hub)).toBe(5);
    passTime(HOUR);
    await sweepOrphans(hub);
    expect(await bodyMessages(hub)).toBe(2);
    expect(await hub.verify()).toMatchObject({ ok: true });
  });
});

test('a stream near its limit refuses new events, while accepted work finishes and nothing is dropped', async () => {
  const hub = await (await testStore()).open();
  const trace = await hub.begin('a');
  const { streams } = hub.store.manager;
  const { bytes } = (await streams.info('SIGNALBOX_EVENTS')).state;
  await streams.update('SIGNALBOX_EVENTS', { max_bytes: bytes * 11 });
  expect(Math.floor((await roomLeft(hub)).days)).toBe(8);

  await streams.update('SIGNALBOX_EVENTS', { max_bytes: bytes + 10 });
  await guardRoom(hub);
  await expect(hub.begin('b')).rejects.toThrow('the stream SIGNALBOX_EVENTS is nearly full');
  expect(await actionsOf(hub, await hub.finish(trace))).toEqual(['event', 'report', 'receipt']);

  await streams.update('SIGNALBOX_EVENTS', { max_bytes: -1 });
  await guardRoom(hub);
  expect(await actionsOf(hub, await hub.begin('b'))).toEqual(['event']);
});
