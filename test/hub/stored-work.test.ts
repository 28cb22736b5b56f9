import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { ROOT, signalbox } from '../support/cli.ts';
import { recordsOf, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { cleanUp } from '../support/scratch.ts';

const FIXTURE = join(ROOT, 'test/fixtures/stores/in-use-0.1.0');
const read = (name: string) => JSON.parse(readFileSync(join(FIXTURE, name), 'utf8'));
const { traces, pending, tokens, paused, firing } = read('expected.json');

/** A hub on the fixture's files, with the pull request and the issues as that version left them. */
async function upgraded() {
  const [config, left] = [read('config.json'), read('expected.json')];
  const jira = await testJira({ searchLagMs: 0 });
  const github = await startGitHub({
    token: config.connections.code.token,
    repositories: { 'acme/shop': {} },
  });
  cleanUp(github.close);
  const pull = github.repository('acme/shop').openPull({ ...left.pull, updatedAt: new Date() });
  const issues = left.issues.map((issue) => jira.site.addIssue(issue));
  config.connections.code.url = github.url;
  // The pending reply is in doubt, and the hub looks at its thread again after ten times this.
  Object.assign(config.connections.tickets, { url: jira.url, settleTime: '20ms' });

  const hub = new TestHub(config);
  cpSync(FIXTURE, hub.dir, { recursive: true });
  execFileSync('git', ['clone', '--quiet', '--mirror', 'shop.bundle', 'shop'], { cwd: hub.dir });
  return { hub, pull, issues, site: jira.site };
}

async function carriesOn({ hub, pull, issues, site }: Awaited<ReturnType<typeof upgraded>>) {
  const [answered, ticket, unanswered] = issues;
  expect(await hub.api('GET', '/tokens', undefined, tokens.admin)).not.toHaveProperty('status');
  expect(await hub.api('GET', '/tokens', undefined, tokens.viewer)).toMatchObject({ status: 403 });
  expect(await hub.api('GET', '/tokens', undefined, tokens.revoked)).toMatchObject({ status: 401 });

  expect(await hub.settled(pending.reply)).toMatchObject({ outcome: 'replied' });
  expect([answered, unanswered].map(({ comments }) => comments.length)).toEqual([1, 1]);

  expect(await hub.api('GET', `/traces/${pending.run}/summary`)).toMatchObject({ outcome: 'pending' });
  await hub.api('POST', `/routes/${paused}/resume`, {});
  const third = await hub.settled(pending.run);
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining(pending.run) }]);
  // Only the old builds can tell it that the test passed on the base branch.
  expect(recordsOf(third, 'report')[0].report.verdict).toBe('new');

  const [alert] = firing.alerts;
  const endsAt = new Date(Date.parse(alert.startsAt) + 3_600_000).toISOString();
  await hub.send('alerts', {
    ...firing,
    status: 'resolved',
    alerts: [{ ...alert, status: 'resolved', endsAt }],
  });
  expect(site.issues).toHaveLength(3);
  expect(ticket.labels).toContain('signalbox-resolved');
  expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
}

test('a store that 0.1.0 was using keeps its tokens, pending work and threads, and its traces replay', async () => {
  const scene = await upgraded();
  const hub = await scene.hub.start();
  await carriesOn(scene);

  const replay = async (id: unknown) => (await hub.api('POST', `/traces/${id}/replay`)).runs[0];
  const { incident, ...others } = traces;
  for (const [name, id] of Object.entries(others))
    expect((await replay(id)).result, name).toMatch(/^(identical|changed)$/);
  // It now asks Prometheus other questions, which the record cannot answer, and reports without those.
  expect(await replay(incident)).toMatchObject({
    result: 'diverged',
    divergence: { tool: 'query_metrics' },
    diff: expect.stringContaining('DiscountComplaints'),
  });
  expect((await hub.api('POST', `/traces/${traces.red}/erase`, {})).quoted_by).toContain(traces.redAgain);
});

test('so does its backup', async () => {
  const scene = await upgraded();
  const { hub } = scene;
  rmSync(join(hub.dir, 'data'), { recursive: true });
  expect(await hub.cli('restore', 'store.backup')).toMatchObject({ status: 0 });
  await hub.start();
  // That version kept no list of revocations outside the store.
  expect(await hub.api('GET', '/tokens', undefined, tokens.admin)).toMatchObject({ status: 401 });
  for (const name of ['ada', 'vic'])
    expect(await hub.cli('token', 'confirm', name)).toMatchObject({ status: 0 });
  await carriesOn(scene);
});

test("its bundle of a built-in agent's trace verifies and replays", async () => {
  const run = async (...command: string[]) =>
    (await signalbox([...command, 'bundle.json', '--key', 'keys/audit.pub', '--json'], { cwd: FIXTURE }))
      .json;
  expect(await run('audit', 'verify')).toMatchObject({ ok: true, trace_id: traces.redAgain });
  expect((await run('trace', 'replay')).runs).toMatchObject([
    { result: expect.stringMatching(/^(identical|changed)$/) },
  ]);
});
