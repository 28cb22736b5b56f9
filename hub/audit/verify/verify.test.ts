import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { act, type TestJournal, testStore } from '../../../test/support/journal.ts';
import { BODIES } from '../../store/format/streams.ts';
import { exportTrace } from '../export/export.ts';
import { skipCutPositions } from '../seals/cut.ts';

async function threeTraces(text?: string) {
  const store = await testStore();
  const hub = await store.open();
  return { ...store, hub, traces: [await hub.write('a', text), await hub.write('b'), await hub.write('c')] };
}

const relabel = ({ header }: any, change: (label: string) => string) =>
  header.set('Signalbox-Label', change(header.get('Signalbox-Label')));

/** What is done to the store, and the problems that it must cause: their state, and the number of their trace. */
const TAMPERINGS: [string, (hub: TestJournal) => Promise<unknown>, [string, number?][]][] = [
  ['editing a record', (hub) => hub.rewrite('runs', ([, b]) => (b.data[20] ^= 1)), [['altered', 1]]],
  [
    'editing a label',
    (hub) => hub.rewrite('runs', ([a]) => relabel(a, (label) => label.replace('done', 'dead'))),
    [['altered', 0]],
  ],
  [
    'editing a proof',
    (hub) => hub.rewrite('runs', ([a]) => a.header.set('Signalbox-Proof', 'x')),
    [['altered', 0]],
  ],
  [
    'moving a record to another project',
    (hub) => hub.rewrite('events', ([a]) => (a.subject = 'signalbox.events.shop')),
    [['altered', 0]],
  ],
  [
    'swapping two records',
    (hub) => hub.rewrite('events', (all) => all.reverse()),
    [
      ['altered', 0],
      ['altered', 2],
    ],
  ],
  ['removing a record', (hub) => hub.remove('runs', 2), [['missing', 1]]],
  ["removing a trace's tail", (hub) => hub.remove('receipts', 3), [['missing', 2]]],
  [
    'removing a whole trace',
    (hub) => Promise.all(['events', 'runs', 'receipts'].map((stream) => hub.remove(stream, 1))),
    [
      ['missing', 0],
      ['missing', 0],
      ['missing', 0],
    ],
  ],
  [
    'purging a stream',
    (hub) => hub.store.manager.streams.purge('SIGNALBOX_RUNS'),
    [
      ['missing', 0],
      ['missing', 1],
      ['missing', 2],
    ],
  ],
  ['forging a record', (hub) => hub.store.client.publish('signalbox.events._', 'forged'), [['altered']]],
  ['removing a seal', (hub) => hub.remove('seals', 1), [['missing']]],
  ['removing the last seal', (hub) => hub.remove('seals', 3), [['rolled_back'], ['missing']]],
  ['forging a seal', (hub) => hub.store.client.publish('signalbox.seals', '{}\n00'), [['altered']]],
  [
    'removing a record together with its line in the seal',
    async (hub) => {
      await hub.remove('runs', 2);
      await hub.rewrite(
        'seals',
        ([, b]) => (b.data = Buffer.from(b.data.toString().replace(/\nruns .*/, ''))),
      );
    },
    [['altered']],
  ],
  [
    'swapping two seals',
    (hub) => hub.rewrite('seals', (all) => all.unshift(...all.splice(1, 1))),
    [['altered'], ['altered']],
  ],
  [
    'cutting the last trace and its seal from every stream',
    async (hub) => {
      for (const stream of ['events', 'runs', 'receipts', 'seals'])
        await hub.rewrite(stream, (all) => all.pop());
    },
    [['rolled_back']],
  ],
];

test.for(TAMPERINGS)(
  '%s is caught, even after the index is rebuilt and more is sealed',
  async ([, tamper, expected]) => {
    const { hub, open, traces } = await threeTraces();
    await tamper(hub);
    const problemsOf = async (journal: TestJournal) =>
      (await journal.verify()).problems.map(({ state, trace_id }) => [state, trace_id]);
    const problems = expected.map(([state, trace]) => [state, traces[trace ?? -1]]);

    expect(await problemsOf(hub)).toEqual(problems);
    const next = await open();
    await next.write('d');
    await next.write('e');
    expect(await problemsOf(next)).toEqual(problems);
  },
);

function flip(bytes: Buffer, at: number) {
  bytes[at < 0 ? bytes.length + at : at] ^= 1;
  return bytes;
}

const DAMAGE: Record<string, (bytes: Buffer) => Buffer> = {
  'a changed first message': (bytes) => flip(bytes, 200),
  'a changed last message': (bytes) => flip(bytes, -20),
  'a cut': (bytes) => bytes.subarray(0, bytes.length / 2),
};

test.for(['RUNS', 'SEALS'].flatMap((stream) => Object.keys(DAMAGE).map((damage) => [damage, stream])))(
  '%s in the file of %s is caught, and the journal still opens',
  async ([damage, stream]) => {
    const { server, open } = await threeTraces();
    await server.kill();
    const file = join(server.dir, `jetstream/$G/streams/SIGNALBOX_${stream}/msgs/1.blk`);
    writeFileSync(file, DAMAGE[damage](readFileSync(file)));
    await server.start();

    const next = await open();
    expect(await next.verify()).toMatchObject({ ok: false });
    await next.copy.update();
    await next.write('d');
    expect(await next.verify()).toMatchObject({ ok: false });
  },
);

test('an untouched journal verifies, and a tail that is not yet sealed is no failure', async () => {
  const { hub } = await threeTraces();
  await hub.begin('d');
  expect(await hub.verify()).toMatchObject({
    ok: true,
    seals: 3,
    records: 10,
    copies: 1,
    messages: { intact: 9, unsealed: 1 },
  });
});

test('after a stream has lost its end, only what was lost is reported, and new traces are sealed', async () => {
  const { hub, open, traces } = await threeTraces();
  await hub.rewrite('receipts', (all) => all.splice(1));

  const hubs = [await open(), await open()];
  await Promise.all(hubs.map((each) => skipCutPositions(each, each.seals)));
  const [next] = hubs;
  const trace = await next.begin('d');
  await next.journal.append({ stream: 'receipts', trace, id: 'look', records: [act('read')] });

  expect((await exportTrace(next, next, trace, 'ada')).messages).toHaveLength(2);
  expect((await next.verify()).problems).toMatchObject([
    { state: 'missing', trace_id: traces[1] },
    { state: 'missing', trace_id: traces[2] },
  ]);
});

test('messages that go before they are sealed leave a gap in the seal, however wide', async () => {
  const { hub, open } = await threeTraces();
  const { config } = await hub.store.manager.streams.info('SIGNALBOX_RUNS');
  await hub.store.manager.streams.delete(config.name);
  await hub.store.manager.streams.add({ ...config, first_seq: 1_000_000_004 });

  const next = await open();
  await next.write('d');
  expect(await next.verify()).toMatchObject({
    problem_count: 4,
    messages: { intact: 9, missing: 1_000_000_003 },
  });
});

test('a stored body that is altered or removed is caught, and its trace is not exported', async () => {
  const { hub, traces } = await threeTraces(randomBytes(600_000).toString('hex'));
  const caught = {
    ok: false,
    problems: [{ trace_id: traces[0], detail: expect.stringContaining('stored body') }],
  };
  expect(await hub.verify()).toMatchObject({ ok: true });

  await hub.rewrite(BODIES.name, ([chunk]) => (chunk.data[0] ^= 1));
  expect(await hub.verify()).toMatchObject(caught);
  await hub.store.manager.streams.deleteMessage(BODIES.name, 1);
  expect(await hub.verify()).toMatchObject(caught);
  await expect(exportTrace(hub, hub, traces[0], 'ada')).rejects.toThrow('missing or altered');
});

test('a data key that is removed is caught, also once a hub has made another of its name', async () => {
  const { hub, open, traces } = await threeTraces();
  const caught = [{ state: 'missing', trace_id: traces[0], detail: expect.stringContaining('data key') }];
  await hub.store.manager.streams.purge('KV_signalbox-keys', { filter: '$KV.signalbox-keys.data.>' });
  expect((await hub.verify()).problems).toMatchObject(caught);

  const next = await open();
  await next.write('d');
  expect((await next.verify()).problems).toMatchObject(caught);
});

test('a hub with a rebuilt index does not sign a bundle that lacks a sealed record', async () => {
  const { hub, open, traces } = await threeTraces();
  await hub.remove('receipts', 2);
  const next = await open();
  await expect(exportTrace(next, next, traces[1], 'ada')).rejects.toThrow('not as it was sealed');
});

test("a seal that the auditor kept reveals a rollback that the hub's own copy went along with", async () => {
  const { hub, open, dir } = await threeTraces();
  const kept = (await hub.seals.end()).seal?.signed;
  expect(await hub.verify(kept)).toMatchObject({ ok: true, copies: 2 });

  for (const stream of ['events', 'runs', 'receipts', 'seals']) await hub.rewrite(stream, (all) => all.pop());
  rmSync(join(dir, 'keys/latest.seal'));
  const next = await open();
  await next.write('another');

  expect(await next.verify()).toMatchObject({ ok: true });
  expect(await next.verify(kept)).toMatchObject({ ok: false, problems: [{ state: 'rolled_back' }] });
});

test('sealers that race leave one chain, and no hub takes the other for a rollback', async () => {
  const { open, dir } = await testStore();
  const hubs = [await open(), await open(), await open()];

  await Promise.all(
    hubs.map(async (hub, place) => {
      for (let count = 0; count < 15; count++) await hub.write(`${place} ${count}`);
    }),
  );

  expect(await hubs[0].verify()).toMatchObject({ ok: true, messages: { intact: 135, unsealed: 0 } });
  expect(readdirSync(join(dir, 'keys')).sort()).toEqual(['audit.pub', 'latest.seal', 'master.key']);
});

test.for(['before its write', 'after its write'])('a sealer that dies %s leaves one chain', async (when) => {
  const { hub, open } = await threeTraces();
  await hub.begin('d');
  const publish = hub.store.client.publish.bind(hub.store.client);
  vi.spyOn(hub.store.client, 'publish').mockImplementationOnce(async (...args) => {
    if (when === 'after its write') await publish(...args);
    throw new Error('killed');
  });
  await expect(hub.sealer.seal()).rejects.toThrow('killed');

  const next = await open();
  await next.write('e');
  await hub.write('f');
  expect(await next.verify()).toMatchObject({ ok: true, messages: { intact: 16, unsealed: 0 } });
});

test('a backlog is spread over several seals, and verified across them', async () => {
  const hub = await (await testStore()).open();
  const trace = await hub.begin('a');
  for (let round = 0; round < 16; round++) {
    const ids = Array.from({ length: 100 }, (_, count) => `${round} ${count}`);
    await Promise.all(
      ids.map((id) => hub.journal.append({ stream: 'runs', trace, id, records: [act('call')] })),
    );
  }
  await hub.sealer.sealEverything();
  expect(await hub.verify()).toMatchObject({ ok: true, seals: 2, messages: { intact: 1601, unsealed: 0 } });
});
