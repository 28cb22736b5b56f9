import { beforeAll, expect, test } from 'vitest';
import { replayTrace } from '../../hub/audit/replay/rerun.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import { kitAgent, recordsOf, type TestHub } from '../support/hub.ts';
import { writeFiles } from '../support/scratch.ts';

const TOKEN = ['ghp', '_', 'a1'.repeat(18)].join('');

const agent = ({ limit = 1, verdict = '"new"', first = '' } = {}) =>
  kitAgent(
    `${first}
     const [one, two] = await Promise.all([hub.call('clock', {}), hub.call('clock', {})]);
     await hub.call('history', { type: 'deployment', limit: ${limit} }).catch(() => {});
     const refusal = await hub.call('project', {}).catch((error) => error.name + ': ' + error.message);
     console.log('chatter');
     return { title: event.title, verdict: ${verdict}, summary: [one.now, two.now, refusal, '${TOKEN}'].join('\\n') };`,
    { needs: ['clock', 'history'] },
  );

let hub: TestHub;
let sink: { requests: unknown[] };
const ids: string[] = [];
const replay = (...args: string[]) => hub.cli('trace', 'replay', ...args);

beforeAll(async () => {
  ({ hub, sink } = await alertPipeline({ agent: agent() }));
  await hub.start();
  writeFiles(hub.dir, {
    'changed.mjs': agent({ verdict: 'event.title.startsWith("Down") ? "flaky" : "new"' }),
    'curious.mjs': agent({ limit: 2 }),
    'broken.mjs': agent({ first: 'throw new Error("no such field");' }),
  });
  for (const name of ['Slow', 'Down', 'Full']) ids.push((await hub.send('alerts', alert(name))).trace_id);
});

test('an unchanged agent is identical, with no call or reply, and the replay is recorded', async () => {
  expect(await replay(ids[0])).toMatchObject({ status: 0, stdout: 'identical\n' });

  const trace = await hub.api('GET', `/traces/${ids[0]}`);
  expect(recordsOf(trace, 'call')).toHaveLength(4);
  expect(recordsOf(trace, 'action').at(-1)).toMatchObject({ action: 'replay' });
  expect(sink.requests).toHaveLength(3);
});

test('the same code, run by the command itself, is identical too, and what it prints stays out of the JSON', async () => {
  expect((await replay(ids[0], '--module', 'mine.mjs', '--json')).json).toMatchObject({ identical: true });
});

test('an agent that asks something new says where it diverged, even if it swallows the refusal', async () => {
  const { status, stdout } = await replay(ids[0], '--module', 'curious.mjs');
  expect(stdout).toContain('Call 3 was not recorded: history {"type":"deployment","limit":2}');
  expect(stdout).toContain('-limit: 1\n+limit: 2');
  expect(status).toBe(1);
});

test('an agent that throws has failed, and its error is shown', async () => {
  expect((await replay(ids[0], '--module', 'broken.mjs', '--json')).json).toMatchObject({
    identical: false,
    runs: [{ result: 'failed', error: 'no such field' }],
  });
});

test('past traffic tries out a version that is not yet deployed', async () => {
  const { status, stdout } = await replay('--since', '7d', '--agent', 'mine', '--module', 'changed.mjs');
  expect(stdout).toContain(ids[1]);
  expect(stdout).toContain('-verdict: new\n+verdict: flaky');
  expect(stdout).toContain('3 traces: 2 identical, 1 changed.');
  expect(status).toBe(1);
});

test('a period with no report by the agent is no pass', async () => {
  expect(await replay('--since', '7d', '--agent', 'other')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('No trace'),
  });
  expect(await replay('--since', 'last week', '--agent', 'mine')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('7d'),
  });
});

test('after a deployment, the hub replays with the new version', async () => {
  await hub.stop();
  hub.configure({ ...hub.config, agents: { mine: { module: './changed.mjs' } } });
  await hub.start();

  const { json } = await replay('--since', '1d', '--agent', 'mine', '--json');
  expect(json).toMatchObject({
    identical: false,
    total: 3,
    differing: [{ trace_id: ids[1], runs: [{ result: 'changed' }] }],
  });
  const [{ version, recorded_version }] = json.differing[0].runs;
  expect(version).not.toBe(recorded_version);
});

test('a run that failed in passing replays on the answers that its report rests on', async () => {
  const { records } = await hub.api('GET', `/traces/${ids[0]}`);
  const [call] = recordsOf({ records }, 'call');
  const retried = records.toSpliced(records.indexOf(call), 0, {
    ...call,
    answer: { error: 'busy', permanent: false },
  });
  const answers: unknown[] = [];

  await replayTrace(ids[0], retried, async (_, rerun) => {
    answers.push(await rerun.call('clock', {}), await rerun.call('clock', {}));
    return recordsOf({ records }, 'report')[0];
  });
  expect(answers).toContainEqual(call.answer.result);
});
