import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { alert } from '../support/alerts.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { cleanUp } from '../support/scratch.ts';

const COMMIT = '1'.repeat(40);
const AGENT = kitAgent(
  `const state = event.result ?? event.status;
   return { title: 'Now ' + state, all_clear: state === 'passed' || state === 'resolved' };`,
  { handles: ['test_result', 'incident_analysis'] },
);

let hub: TestHub;
let jira: Awaited<ReturnType<typeof testJira>>;
let pulls: any[];

const build = ({ number: pull }: { number: number }, number: number, failure: string) =>
  hub.send(
    `ci/junit?job=shop/${pull}&build=${number}&commit=${COMMIT}&pr=${pull}`,
    `<testsuite><testcase name="a">${failure}</testcase></testsuite>`,
  );

beforeAll(async () => {
  jira = await testJira();
  const github = await startGitHub({ token: 'token', repositories: { 'acme/shop': {} } });
  cleanUp(github.close);
  const repo = { url: './unused', forge: 'code', name: 'acme/shop' };
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        alerts: { type: 'prometheus', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: 'token' },
        tickets: jira.connection,
      },
      projects: {
        shop: {
          repo,
          jenkinsJobs: 'shop/**',
          jiraProject: 'SHOP',
          alertLabels: {},
          incidentsTo: ['tickets'],
        },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: ['test_result', 'incident_analysis'], agent: 'mine' }],
    },
    { 'mine.mjs': AGENT },
  );
  pulls = [0, 1].map(() => github.repository('acme/shop').openPull({ commits: [COMMIT] }));
  await hub.cli('backup', 'old.backup');
  for (const pull of pulls) await build(pull, 1, '<failure/>');
  for (const name of ['Down', 'Slow']) await hub.send('alerts', alert(name));
  await hub.stop();
  expect(await hub.cli('restore', 'old.backup', '--replace')).toMatchObject({ status: 0 });
  await hub.start();
});

test('comments and tickets that are newer than a restored backup are carried on, for bad news and for good', async () => {
  await build(pulls[0], 2, '<failure/>');
  await build(pulls[1], 2, '');
  await hub.send('alerts', alert('Down'));
  await hub.send('alerts', alert('Slow', { status: 'resolved' }));

  expect(pulls.map(({ comments }) => comments.map(({ body }) => body))).toEqual([
    [expect.stringMatching(/Now failed[\s\S]*build 2/)],
    [expect.stringContaining('Now passed')],
  ]);
  expect(jira.site.issues.map(({ description }) => description)).toEqual([
    expect.stringContaining('Now firing'),
    expect.stringContaining('Now resolved'),
  ]);
});
