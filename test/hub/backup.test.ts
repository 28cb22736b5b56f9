import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { beforeAll, describe, expect, test } from 'vitest';
import { inspect, readParts, toLines } from '../../hub/audit/backup/archive.ts';
import { alert, alertPipeline, ECHO } from '../support/alerts.ts';
import { DAY, wrongDate } from '../support/clock.ts';
import { recordsOf, TestHub } from '../support/hub.ts';

const MARKER = 'Marker7391';
let hub: TestHub;
let file: string;
let large;
let busy: string[];
let later;

beforeAll(async () => {
  ({ hub } = await alertPipeline());
  await hub.start();
  file = join(hub.dir, 'first.backup');
  large = await hub.post('alerts', { ...alert(MARKER), padding: randomBytes(1_000_000).toString('hex') });

  busy = [];
  let isDone = false;
  const backup = hub.cli('backup', file, '--json').finally(() => (isDone = true));
  while (!isDone) busy.push((await hub.post('alerts', alert(`Busy${busy.length}`))).trace_id);
  if ((await backup).status !== 0) throw new Error((await backup).stderr);
  later = await hub.post('alerts', alert('Later'));
});

const elsewhere = (key = readFileSync(join(hub.dir, 'keys/master.key'), 'utf8')) =>
  new TestHub(hub.config, { 'keys/master.key': key, 'mine.mjs': readFileSync(join(hub.dir, 'mine.mjs')) });

test('a backup taken under load restores on another machine to a journal that verifies', async () => {
  const restored = elsewhere();
  expect(await restored.cli('restore', file)).toMatchObject({ status: 0, stderr: '' });
  await restored.start();

  expect(recordsOf(await restored.settled(large.trace_id), 'webhook')).toEqual(
    recordsOf(await hub.settled(large.trace_id), 'webhook'),
  );
  const { traces } = await restored.api('GET', '/traces?type=incident_analysis&limit=1000');
  const ids = traces.map(({ trace_id }) => trace_id).reverse();
  expect(ids).toEqual([large.trace_id, ...busy].slice(0, ids.length));
  expect((await restored.settled(ids.at(-1))).outcome).toBe('replied');

  expect(await restored.post('alerts', alert(MARKER))).toMatchObject({ duplicate: true });
  expect((await restored.send('alerts', alert('Later'))).trace_id).toBe(later.trace_id);
  expect((await restored.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
});

test('a backup holds every stream that the hub has made', async () => {
  const manager = await jetstreamManager(await hub.nats());
  const names = Object.keys((await inspect(file)).streams);
  expect(names.sort()).toEqual((await manager.streams.names().next()).sort());
});

test('a backup never overwrites a file, and leaves no draft', async () => {
  expect(await hub.cli('backup', file)).toMatchObject({ status: 2, stderr: expect.stringMatching(/exists/) });
  expect(readdirSync(hub.dir).filter((name) => name.includes('backup'))).toEqual(['first.backup']);
});

test.each([
  ['cut short', (text) => text.slice(0, text.lastIndexOf('{"kind":"end"')), /damaged or cut short/],
  ['changed', (text) => text.replace('"base64":"', '"base64":"AAAA'), /damaged or cut short/],
  ['something else', () => 'listen: 127.0.0.1:8470\n', /is not a backup/],
])('a file that is %s is refused before anything is touched', async (_, damage, reason) => {
  const target = elsewhere();
  writeFileSync(join(target.dir, 'bad'), damage(readFileSync(file, 'utf8')));
  expect(await target.cli('restore', 'bad')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(reason),
  });
  expect(existsSync(join(target.dir, 'data'))).toBe(false);
});

test('a restore with the wrong key is refused before anything is touched', async () => {
  const target = elsewhere(randomBytes(32).toString('base64'));
  expect(await target.cli('restore', file)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not the key/),
  });
  expect(existsSync(join(target.dir, 'data'))).toBe(false);
});

test('a store is replaced only when its hub is stopped and that is asked for, and the journal tells of it', async () => {
  expect((await hub.cli('restore', file, '--replace')).stderr).toMatch(/Another hub is using/);
  await hub.stop();
  expect(await hub.cli('restore', file)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--replace/),
  });
  expect(await hub.cli('restore', file, '--replace')).toMatchObject({ status: 0 });

  await hub.start();
  expect(await hub.api('GET', `/traces/${later.trace_id}`)).toMatchObject({ status: 404 });
  const { traces } = await hub.api('GET', '/traces?type=action');
  expect(traces[0].title).toMatch(/restore.*the backup of/);
  expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
});

describe('after a token was revoked and traces were erased, an older backup', () => {
  let hub: TestHub;
  let tokens: Record<string, string>;
  let erased: string[];
  const statusOf = async (hub: TestHub, name: string) =>
    (await hub.api('GET', '/tokens', undefined, tokens[name])).status ?? 200;
  const expectRemovalsToHold = async () => {
    expect([await statusOf(hub, 'gone'), await statusOf(hub, 'kept')]).toEqual([401, 200]);
    for (const id of erased) expect(await hub.api('GET', `/traces/${id}`)).toMatchObject({ erased: true });
    expect(await hub.post('alerts', alert('AfterBackup'))).toMatchObject({ duplicate: true });
  };

  beforeAll(async () => {
    hub = await (await alertPipeline()).hub.start();
    const create = async (name: string) =>
      (await hub.api('POST', '/tokens', { name, role: 'admin', projects: ['*'] })).token;
    tokens = { gone: await create('gone'), kept: await create('kept') };
    erased = [(await hub.send('alerts', alert('BeforeBackup'))).trace_id];
    await hub.stop();
    cpSync(join(hub.dir, 'data'), join(hub.dir, 'snapshot'), { recursive: true });
    cpSync(join(hub.dir, 'keys'), join(hub.dir, 'old-keys'), { recursive: true });
    await hub.start();
    await hub.cli('backup', 'old.backup');

    erased.push((await hub.send('alerts', alert('AfterBackup'))).trace_id);
    for (const id of erased) await hub.api('POST', `/traces/${id}/erase`);
    await hub.api('DELETE', '/tokens/gone');
    await hub.stop();
  });

  test('that NATS cannot load leaves the store as it was', async () => {
    async function* spoiled() {
      let stream = '';
      for await (const part of readParts(join(hub.dir, 'old.backup'))) {
        if (part.kind === 'stream') stream = part.config.name;
        yield part.kind === 'chunk' && stream === 'SIGNALBOX_EVENTS' ? { ...part, base64: 'AAAA' } : part;
      }
    }
    await writeFile(join(hub.dir, 'spoiled.backup'), toLines(spoiled()));

    expect(await hub.cli('restore', 'spoiled.backup', '--replace')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/the store is as it was before: NATS refused/),
    });
    expect(readdirSync(join(hub.dir, 'data')).filter((name) => name.endsWith('.backup'))).toEqual([]);
    await hub.start();
    await expectRemovalsToHold();
    expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
    await hub.stop();
  });

  test('brings neither back, whatever the date', async () => {
    hub.env = wrongDate(-730 * DAY);
    const { json } = await hub.cli('restore', 'old.backup', '--replace', '--json');
    expect(json).toMatchObject({ revoked: ['gone'], erased, held: [] });
    hub.env = {};
    await hub.start();
    await expectRemovalsToHold();
    expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
    await hub.stop();
  });

  test("that is a disk's snapshot brings neither back", async () => {
    rmSync(join(hub.dir, 'data'), { recursive: true });
    cpSync(join(hub.dir, 'snapshot'), join(hub.dir, 'data'), { recursive: true });
    await hub.start();
    await expectRemovalsToHold();
    await hub.stop();
  });

  test('holds its tokens until an admin confirms them, where the outside copy is older still', async () => {
    const other = new TestHub(hub.config, { 'mine.mjs': ECHO });
    cpSync(join(hub.dir, 'old-keys'), join(other.dir, 'keys'), { recursive: true });
    expect((await other.cli('restore', join(hub.dir, 'old.backup'))).stdout).toMatch(
      /token confirm NAME": gone, kept/,
    );
    await other.start();
    expect([await statusOf(other, 'gone'), await statusOf(other, 'kept')]).toEqual([401, 401]);

    await other.cli('token', 'confirm', 'kept');
    expect([await statusOf(other, 'gone'), await statusOf(other, 'kept')]).toEqual([401, 200]);
  });
});

test('expiry waits for a backup, so that one is whole however often traces expire', async () => {
  const hub = await (await alertPipeline({ config: { journal: { retention: '3s' } } })).hub.start();
  expect(await hub.cli('backup', 'early.backup')).toMatchObject({ status: 0 });
  const { trace_id, time } = await hub.send('alerts', alert());

  // Several rounds of expiry after it fell due.
  await expect.poll(Date.now).toBeGreaterThan(Date.parse(time) + 6000);
  expect(await hub.api('GET', `/traces/${trace_id}/summary`)).toMatchObject({ outcome: 'replied' });
});
