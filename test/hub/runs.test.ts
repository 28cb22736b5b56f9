import { jetstreamManager } from '@nats-io/jetstream';
import { beforeAll, expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, recordsOf, type TestHub } from '../support/hub.ts';
import { writeFiles } from '../support/scratch.ts';

/** Does what the alert's name says. */
const agent = kitAgent(
  `const { existsSync } = await import('node:fs');
   const attempts = (globalThis.attempts ??= {});
   const attempt = (attempts[event.trace_id] = (attempts[event.trace_id] ?? 0) + 1);
   const refusal = (call) => call.then(() => 'allowed', (error) => error.name + ': ' + error.message);
   switch (event.labels.alertname) {
     case 'FailsOnce': {
       const first = await hub.call('clock', {});
       const second = await hub.call('clock', {});
       if (attempt === 1) throw new Error('not yet');
       return { title: first.now + ' ' + second.now };
     }
     case 'Broken': if (!existsSync('mended')) throw new Error('broken'); break;
     case 'Hangs': if (attempt === 1) await new Promise(() => {}); break;
     case 'Crashes': if (!existsSync('crashed')) { (await import('node:fs')).writeFileSync('crashed', ''); process.exit(1); } break;
     case 'ReadsGit':
       await hub.call('git_log', {}).catch((error) => { if (error.name !== 'Refused') throw error; });
       if (!globalThis.failed) { globalThis.failed = true; throw new Error('its own failure'); }
       break;
     case 'NoTitle': return { summary: 'no title' };
     case 'Ungranted': return { title: await refusal(hub.call('project', {})) };
     case 'WrongArguments': return { title: await refusal(hub.call('clock', { zone: 'UTC' })) };
     case 'LongCall': await hub.call('no_such_tool', { note: 'a word '.repeat(3000) }).catch((error) => { if (error.name !== 'Refused') throw error; }); break;
     case 'Environment': return { title: 'env', summary: JSON.stringify(process.env) };
     case 'Secrets': return { title: 'secrets', summary: btoa(event.alerts[0].annotations.note) + ' outgoing-secret' };
     case 'Counted': {
       globalThis.busy = (globalThis.busy ?? 0) + 1;
       const busy = globalThis.busy;
       await new Promise((resolve) => setTimeout(resolve, 200));
       globalThis.busy--;
       return { title: String(busy) };
     }
   }
   return { title: 'done' };`,
  { needs: ['clock', 'git_log', 'no_such_tool'] },
);

let hub: TestHub;
let sink: any;
let git: any;

beforeAll(async () => {
  ({ hub, sink } = await alertPipeline({ agent }));
  const [route] = hub.config.routes;
  const routes = [
    { ...route, when: { service: 'hasty' }, id: 'hasty', timeout: '1s' },
    { ...route, when: { service: 'strict' }, id: 'strict', retries: 0 },
    { ...route, when: { service: 'frugal' }, id: 'frugal', retries: 1 },
    { ...route, when: { service: ['!hasty', '!strict', '!frugal'] }, retries: 2, concurrency: 2 },
  ];
  git = await startSink();
  git.respond = () => ({ status: 503 });
  const projects = { shop: { alertLabels: { service: 'frugal' }, repo: { url: `${git.url}/shop.git` } } };
  hub.configure({ ...hub.config, routes, projects });
  hub.env.HUB_ONLY = 'hub-only-value';
  await hub.start();
});

const run = (name: string, options = {}) => hub.send('alerts', alert(name, options));
const reportOf = (trace: any) => recordsOf(trace, 'report')[0].report;

test('a retried run is answered from its record, occurrence by occurrence', async () => {
  const trace = await run('FailsOnce');

  expect(recordsOf(trace, 'failure')).toMatchObject([{ reason: 'not yet', attempt: 1 }]);
  expect(recordsOf(trace, 'dispatch').map(({ attempt }) => attempt)).toEqual([1, 2]);
  expect(reportOf(trace).title).toBe(
    recordsOf(trace, 'call')
      .map(({ answer }) => answer.result.now)
      .join(' '),
  );
});

test('a run that keeps failing becomes a dead letter, which can be listed and retried', async () => {
  const { trace_id, outcome } = await run('Broken');
  expect(outcome).toBe('dead_letter');
  expect((await hub.cli('dead-letters', 'list', '--json')).json.dead_letters).toContainEqual(
    expect.objectContaining({ trace_id, reason: 'broken' }),
  );

  writeFiles(hub.dir, { mended: '' });
  expect((await hub.cli('dead-letters', 'retry', trace_id, '--json')).json).toEqual({ retried: 1 });

  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
});

test("a journal that refuses a run's calls does not use up its retries", async () => {
  const { streams } = await jetstreamManager(await hub.nats());
  await streams.update('SIGNALBOX_RUNS', { max_msg_size: 10_000 });
  const { trace_id } = await hub.post('alerts', alert('LongCall', { labels: { service: 'strict' } }));
  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'failure')[0], {
      timeout: 30_000,
    })
    .toMatchObject({ reason: expect.stringContaining('the journal cannot be written') });

  await streams.update('SIGNALBOX_RUNS', { max_msg_size: -1 });
  expect((await hub.settled(trace_id)).outcome).toBe('replied');
});

test('an outage of the git server costs a run none of its retries, then or later', async () => {
  const { trace_id } = await hub.post('alerts', alert('ReadsGit', { labels: { service: 'frugal' } }));
  const failures = async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'failure');
  await expect.poll(async () => (await failures()).length).toBeGreaterThan(1);
  git.respond = () => ({ status: 404 });

  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
  expect((await failures()).at(-1).reason).toBe('its own failure');
});

test('a run that outlasts its timeout is tried again', async () => {
  const trace = await run('Hangs', { labels: { service: 'hasty' } });

  expect(recordsOf(trace, 'failure')[0].reason).toContain('within 1 s');
  expect(trace.outcome).toBe('replied');
});

test('a report that breaks the contract is a dead letter at once', async () => {
  const trace = await run('NoTitle');

  expect(recordsOf(trace, 'failure')).toEqual([]);
  expect(recordsOf(trace, 'dead_letter')[0].reason).toContain('title');
});

test('the broker refuses and records a tool that was not granted, and wrong arguments', async () => {
  const trace = await run('Ungranted');

  expect(reportOf(trace).title).toMatch(/^Refused: project was not granted/);
  expect(recordsOf(trace, 'call')).toMatchObject([{ tool: 'project', answer: { permanent: true } }]);
  expect(recordsOf(trace, 'dispatch')[0].grant).toMatchObject({
    supported: ['clock', 'git_log'],
    unsupported: [{ capability: 'no_such_tool' }],
  });
  expect(reportOf(await run('WrongArguments')).title).toMatch(/^Refused: wrong arguments for clock/);
});

test("an agent has none of the hub's environment, and no secret passes it in either direction", async () => {
  expect(reportOf(await run('Environment')).summary).not.toContain('hub-only-value');

  const { summary } = reportOf(await run('Secrets', { annotations: { note: `ghp_${'a1'.repeat(18)}` } }));
  expect(summary).toBe(`${btoa('[REDACTED:github-token]')} [REDACTED:configured]`);
});

test("no more runs are in hand than the route's concurrency", async () => {
  const traces = await Promise.all(
    [1, 2, 3, 4, 5, 6].map((n) => run('Counted', { labels: { n: String(n) } })),
  );

  expect(Math.max(...traces.map((trace) => Number(reportOf(trace).title)))).toBeLessThanOrEqual(2);
});

test('a destination that fails is retried under the same id, and one that refuses gives a dead letter with its reason', async () => {
  const answers = [
    { status: 502 },
    { status: 429, headers: { 'retry-after': '1' } },
    undefined,
    { status: 400, body: 'no such channel' },
  ];
  sink.requests.length = 0;
  sink.respond = () => answers.shift();

  const trace = await run('Delivered');
  expect(trace.outcome).toBe('replied');
  expect(new Set(sink.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  const throttled = recordsOf(trace, 'failure')[1];
  expect(Date.parse(throttled.retry_at) - Date.parse(throttled.time)).toBeGreaterThanOrEqual(1000);

  expect(recordsOf(await run('Unwanted'), 'dead_letter')[0].reason).toContain('400: no such channel');
});

test('the run of an agent that dies is taken up by its successor', async () => {
  const trace = await run('Crashes');

  expect(recordsOf(trace, 'failure')[0].reason).toContain('the agent stopped');
  expect(trace.outcome).toBe('replied');
});
