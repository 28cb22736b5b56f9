import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { openBundle } from '../../hub/audit/export/bundle.ts';
import { Verifier } from '../../hub/audit/seals/signing.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import { signalbox } from '../support/cli.ts';
import { kitAgent, recordsOf, type TestHub } from '../support/hub.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { filesHolding } from '../support/search-files.ts';

const CLOCKED = kitAgent("return { title: event.title, summary: (await hub.call('clock', {})).now };", {
  needs: ['clock'],
});

const started = async (options = {}) => (await alertPipeline({ agent: CLOCKED, ...options })).hub.start();
const actionsOf = (trace: any) => recordsOf(trace, 'action').map(({ action }) => action);

async function verify(hub: TestHub) {
  const { status, json } = await hub.cli('audit', 'verify', '--json');
  return { status, ...json };
}

/** Copies of a JSON value, each with one value changed, removed or added. */
function* mutationsOf(value: any): Generator<unknown> {
  if (typeof value === 'number') yield value + 1;
  else if (typeof value === 'string')
    yield* [`${value} `, value.slice(1), value.toUpperCase()].filter((each) => each !== value);
  else if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      yield value.toSpliced(at, 1);
      for (const changed of mutationsOf(item)) yield value.with(at, changed);
    }
  } else {
    yield { ...value, extra: 1 };
    for (const [name, item] of Object.entries(value)) {
      for (const changed of [undefined, ...mutationsOf(item)]) yield { ...value, [name]: changed };
    }
  }
}

describe('on one hub', () => {
  let hub: TestHub;
  beforeAll(async () => {
    hub = await started();
  });

  describe('a bundle', () => {
    let desk: string;
    let trace: any;
    let neighbour: any;
    const atDesk = (...args: string[]) => signalbox(args, { cwd: desk });
    const read = (name: string) => readFileSync(join(desk, name), 'utf8');

    beforeAll(async () => {
      desk = scratchDir({
        'audit.pub': readFileSync(join(hub.dir, 'keys/audit.pub')),
        'mine.mjs': CLOCKED.replace(/^import.*/, 'const defineAgent = (agent) => agent;'),
      });
      const annotations = { description: randomBytes(40_000).toString('hex') };
      [trace, neighbour] = await Promise.all([
        hub.send('alerts', alert('Exported', { annotations })),
        hub.send('alerts', alert('Neighbour')),
      ]);
      await hub.cli('trace', 'export', trace.trace_id, '--out', join(desk, 'trace.json'));
    });

    test('is verified, shown and replayed in a folder with no hub or config', async () => {
      const withKey = ['trace.json', '--key', 'audit.pub', '--json'];
      expect((await atDesk('audit', 'verify', ...withKey)).json).toMatchObject({
        ok: true,
        trace_id: trace.trace_id,
      });

      const shown = (await atDesk('trace', 'show', ...withKey)).json;
      expect(shown).toMatchObject({ title: trace.title, outcome: 'replied', erased: false, sealed: true });
      expect(shown.records.slice(0, trace.records.length)).toEqual(trace.records);
      expect(actionsOf(shown)).toEqual(['read', 'export']);

      expect((await atDesk('trace', 'replay', ...withKey, '--module', 'mine.mjs')).json).toMatchObject({
        identical: true,
      });
      expect(await atDesk('trace', 'replay', ...withKey)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('--module mine=FILE'),
      });
    });

    test('tells nothing of other traces, and only its owner may read it', () => {
      expect(read('trace.json')).not.toContain(neighbour.trace_id);
      expect(statSync(join(desk, 'trace.json')).mode & 0o777).toBe(0o600);
    });

    test('fails when any one value is changed, removed or added, but not when it is only laid out anew', async () => {
      const key = new Verifier(read('audit.pub'));
      const bundle = JSON.parse(read('trace.json'));
      const mutations = [...mutationsOf(bundle)];
      expect(mutations.length).toBeGreaterThan(100);
      for (const changed of mutations)
        await expect(openBundle(JSON.stringify(changed), key)).rejects.toThrow('does not verify');

      const reordered = Object.fromEntries(Object.entries(bundle).reverse());
      writeFiles(desk, {
        'saved.json': `\ufeff${JSON.stringify(reordered, null, 2).replaceAll('\n', '\r\n')}`,
      });
      expect((await atDesk('audit', 'verify', 'saved.json', '--key', 'audit.pub')).stdout).toContain(
        'The bundle is intact',
      );
    });

    test('that is cut short, or held against another key, exits with 1 and says why', async () => {
      writeFiles(desk, {
        'cut.json': read('trace.json').slice(0, -100),
        'other.pub': generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }),
      });
      expect(await atDesk('audit', 'verify', 'cut.json', '--key', 'audit.pub', '--json')).toMatchObject({
        status: 1,
        json: { ok: false, error: expect.stringContaining('cut short') },
      });
      expect(await atDesk('audit', 'verify', 'trace.json', '--key', 'other.pub')).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('it names the key'),
      });
    });
  });

  test('a trace is sealed unasked, and the seal is copied outside the data', async () => {
    const { trace_id } = await hub.send('alerts', alert('Sealed'));
    await expect.poll(async () => (await hub.api('GET', `/traces/${trace_id}/summary`)).sealed).toBe(true);
    const { latest_seal } = await hub.api('GET', '/audit');
    const copied = () =>
      JSON.parse(readFileSync(join(hub.dir, 'keys/latest.seal'), 'utf8').split('\n')[0]).number;
    await expect.poll(copied).toBeGreaterThanOrEqual(latest_seal.number);
  });

  test('a period streams as metadata, and with its content only when asked', async () => {
    const since = new Date().toISOString();
    const { trace_id } = await hub.send('alerts', alert('Streamed'));
    const until = new Date(Date.now() + 1).toISOString();
    await expect.poll(() => new Date().toISOString() > until).toBe(true);
    await hub.send('alerts', alert('Later'));

    const { stdout } = await hub.cli('audit', 'stream', '--since', since, '--until', until);
    expect(stdout).not.toContain('Streamed');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { kind: 'webhook', trace_id, connection: 'alerts' },
      { kind: 'event', type: 'incident_analysis' },
      { kind: 'routing' },
      { kind: 'dispatch', agent: 'mine' },
      { kind: 'call', tool: 'clock', failed: false },
      { kind: 'report' },
      { kind: 'delivery', connection: 'out' },
      { kind: 'action', action: 'read', user: expect.stringContaining('local:') },
    ]);
    expect((await hub.cli('audit', 'stream', '--since', '1h', '--content')).stdout).toContain('Streamed');
    expect((await hub.api('GET', '/traces?type=action')).traces[0].title).toContain('stream records from');
  });

  test('an erased trace stays erased through a re-send and a deleted index, and the journal still verifies', async () => {
    const { trace_id } = await hub.send('alerts', alert('Private'));
    expect(await hub.cli('trace', 'erase', trace_id)).toMatchObject({ status: 2 });
    expect((await hub.cli('trace', 'erase', trace_id, '--yes', '--json')).json).toEqual({
      trace_id,
      erased: true,
      messages: 4,
      quoted_by: [],
      also_erased: [],
      unreadable: [],
    });

    await hub.stop();
    for (const file of ['index.db', 'index.db-wal']) rmSync(join(hub.dir, 'data', file), { force: true });
    await hub.start();

    expect(await hub.post('alerts', alert('Private'))).toEqual({ status: 202, trace_id, duplicate: true });
    const shown = await hub.api('GET', `/traces/${trace_id}`);
    expect(shown).toMatchObject({ erased: true, records: [{ action: 'read' }, { action: 'erase' }] });
    expect((await hub.api('GET', '/traces?outcome=erased')).traces).toMatchObject([
      { trace_id, title: '(erased)' },
    ]);
    expect(await verify(hub)).toMatchObject({ status: 0, ok: true, messages: { erased: 4 } });

    const bundle = await openBundle(JSON.stringify(await hub.api('POST', `/traces/${trace_id}/export`)));
    expect(actionsOf(bundle)).toEqual(['erase', 'read', 'read', 'export']);
  });

  test('a hub that is killed under load goes on with one chain', async () => {
    const posts = Array.from({ length: 200 }, (_, count) =>
      hub.post('alerts', alert(`Load${count}`)).catch(() => {}),
    );
    await posts[100];
    await hub.kill();
    await hub.start();
    await expect.poll(() => verify(hub)).toMatchObject({ ok: true, messages: { unsealed: 0 } });
  });
});

test('an erasure names the traces that quote the erased one, and erases them when asked', async () => {
  const agent = kitAgent(
    `const { entries } = await hub.call('history', { type: 'incident_analysis', alertname: event.labels.alertname });
    return { title: entries.length + ' earlier' };`,
    { needs: ['history'] },
  );
  const hub = await started({ agent, config: { projects: { shop: { alertLabels: {} } } } });
  const send = async (name: string, host: string, annotations = {}) =>
    (await hub.send('alerts', alert(name, { labels: { host }, annotations }))).trace_id;
  const earlier = await send('Down', 'a');
  const secret = await send('Down', 'b', { description: `Private7391 ${'long '.repeat(20_000)}` });
  const unrelated = await send('Slow', 'c');
  const quoting = [await send('Down', 'd'), await send('Down', 'e')];
  const erase = (...args: string[]) => hub.cli('trace', 'erase', secret, '--yes', ...args);
  const allContent = async () => (await hub.cli('audit', 'stream', '--since', '1h', '--content')).stdout;

  expect((await erase()).stdout).toContain(`--quoting:\n  ${quoting[0]}\n  ${quoting[1]}\n`);
  expect(await allContent()).toContain('Private7391');
  expect(await hub.api('POST', `/traces/${quoting[0]}/replay`)).toMatchObject({ identical: true });

  expect((await erase('--quoting', '--json')).json).toMatchObject({ quoted_by: [], also_erased: quoting });
  expect(await allContent()).not.toContain('Private7391');
  for (const id of [earlier, unrelated])
    expect(await hub.api('GET', `/traces/${id}/summary`)).toMatchObject({ outcome: 'replied' });
});

describe('on the files', () => {
  test('a store that is rolled back is caught, also once the journal has grown past the lost seal', async () => {
    const hub = await started();
    const [data, snapshot] = [join(hub.dir, 'data'), join(hub.dir, 'snapshot')];
    await hub.send('alerts', alert('First'));
    await hub.stop();
    cpSync(data, snapshot, { recursive: true });
    await hub.start();
    await hub.post('alerts', alert('Unwelcome'));
    await hub.stop();

    rmSync(data, { recursive: true });
    cpSync(snapshot, data, { recursive: true });
    await hub.start();
    for (const name of ['A', 'B', 'C'])
      await hub.api('POST', `/traces/${(await hub.send('alerts', alert(name))).trace_id}/export`);

    expect(await verify(hub)).toMatchObject({ status: 1, ok: false, problems: [{ state: 'rolled_back' }] });
  });

  test('a changed byte is caught, and its trace is named', async () => {
    const hub = await started();
    await hub.send('alerts', alert('Before'));
    const { trace_id } = await hub.send('alerts', alert('Edited'));
    await hub.send('alerts', alert('After'));
    await hub.stop();

    const [block] = filesHolding(join(hub.dir, 'data/nats'), trace_id).filter((file) =>
      file.includes('SIGNALBOX_EVENTS'),
    );
    const bytes = readFileSync(block);
    bytes[bytes.lastIndexOf(trace_id) + 700] ^= 1;
    writeFileSync(block, bytes);
    await hub.start();

    const { status, stdout } = await hub.cli('audit', 'verify');
    expect(stdout).toMatch(new RegExp(`(missing|altered) +${trace_id}`));
    expect(status).toBe(1);
  });
});

test('a running hub expires old traces, and refuses events with 503 when only the reserve is left', async () => {
  const hub = await started({ config: { journal: { retention: '1s', sealCopy: { dir: './elsewhere' } } } });
  const { trace_id } = await hub.post('alerts', alert());
  await expect.poll(async () => (await verify(hub)).messages).toMatchObject({ intact: 0, expired: 4 });
  await expect.poll(() => hub.api('GET', `/traces/${trace_id}/summary`)).toMatchObject({ status: 404 });
  expect(existsSync(join(hub.dir, 'elsewhere/latest.seal'))).toBe(true);

  await hub.stop();
  hub.configure({ ...hub.config, journal: { ...hub.config.journal, reserveMegabytes: 2 ** 40 } });
  await hub.start();
  expect(await hub.post('alerts', alert('Next'))).toEqual({
    status: 503,
    error: expect.stringContaining('nearly full'),
  });
  expect(await verify(hub)).toMatchObject({ ok: true });
});
