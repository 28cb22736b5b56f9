import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { TestRepository } from '../support/git.ts';
import { gitHubHosting } from '../support/github.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { button, freshTextOf, lookAgain, main, textOf, visit } from './pages.ts';

const FORGE_TOKEN = 'token-for-tests';
const FAILED = '<testsuite><testcase name="adds"><failure/></testcase></testsuite>';
const PATCH =
  'diff --git a/NOTE b/NOTE\nnew file mode 100644\n--- /dev/null\n+++ b/NOTE\n@@ -0,0 +1 @@\n+Mended\n';
const PROPOSER = kitAgent(
  `if (event.refs.pull_request) return { title: 'Seen' };
   const change = { rev: event.refs.commit, title: 'Mend ' + event.title, patch: ${JSON.stringify(PATCH)} };
   return { title: await hub.call('propose_change', change).then(() => 'Proposed', () => 'Not proposed') };`,
  { handles: ['test_result'], needs: ['propose_change'] },
);

let hub: TestHub, github: any, hosted: any, commit: string, dana: string, eli: string;

beforeAll(async () => {
  const repo = new TestRepository({ files: { 'cart.js': 'export {};\n' } });
  commit = repo.git('rev-parse', 'HEAD');
  github = await gitHubHosting(repo, FORGE_TOKEN);
  hosted = github.repository('acme/shop');
  hub = await TestHub.start(
    {
      connections: {
        ci: { type: 'jenkins', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: FORGE_TOKEN, webhookSecret: SECRET },
      },
      projects: {
        shop: {
          repo: { url: repo.dir, forge: 'code', name: 'acme/shop' },
          jenkinsJobs: ['shop/**'],
          limits: { repliesPerHour: 1 },
        },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'test_result', agent: 'mine' }],
    },
    { 'mine.mjs': PROPOSER },
  );
  dana = await tokenFor(hub, 'dana', 'developer', 'shop');
  eli = await tokenFor(hub, 'eli', 'developer', 'shop');
});

async function ask(job: string) {
  const { trace_id, records } = await hub.send(`ci/junit?job=shop/${job}&build=1&commit=${commit}`, FAILED);
  const { id } = records.find(({ kind }: any) => kind === 'approval_request');
  return {
    trace_id,
    cardOn: (page: Page) => page.getByRole('article', { name: id }),
    eliDoes: (verb: string, note?: string) => hub.api('POST', `/approvals/${id}/${verb}`, { note }, eli),
  };
}

test('a card that someone else decides stays under the pointer, and says what came of it', async () => {
  const [top, next] = [await ask('top'), await ask('next')];
  const page = await visit(hub, '/approvals', { token: dana, viewport: { width: 1360, height: 1400 } });
  await textOf(next.cardOn(page).getByRole('link')).toContain('shop/next');
  await textOf(top.cardOn(page).getByRole('link')).toContain('shop/top');
  const places = () =>
    Promise.all([top, next].map(({ cardOn }) => button(cardOn(page), 'Approve').boundingBox()));
  const before = await places();
  await top.cardOn(page).getByLabel('Note').fill('Half a thou');

  await top.eliDoes('approve', 'A long note. '.repeat(60));
  await hub.settled(top.trace_id);
  const later = await ask('later');
  await lookAgain(page);
  await textOf(top.cardOn(page).getByRole('status')).toMatch(
    /^Already approved by eli\. Opened pull request/,
  );
  await later.cardOn(page).waitFor();
  expect(await places()).toEqual(before);
  expect(await top.cardOn(page).getByLabel('Note').inputValue()).toBe('Half a thou');

  await button(top.cardOn(page), 'Approve').click({ force: true });
  expect(await hub.settled(next.trace_id)).toMatchObject({ outcome: 'waiting' });
});

test('whoever decides a moment too late is told who was first, and keeps the note', async () => {
  const { cardOn, eliDoes } = await ask('raced');
  const page = await visit(hub, '/approvals', { token: dana });
  await page.route('**/approve', async (route) => {
    await eliDoes('reject');
    await route.continue();
  });
  await cardOn(page).getByLabel('Note').fill('Looks right');
  await button(cardOn(page), 'Approve').click();
  await textOf(cardOn(page).getByRole('status')).toBe('Already rejected by eli. The call was not made.');
  expect(await cardOn(page).getByLabel('Note').inputValue()).toBe('Looks right');
  expect((await eliDoes('approve')).error).toMatch(/was already rejected by eli$/);
});

test('an approval leads to its pull request, and other developers read its note on the trace', async () => {
  const { trace_id, cardOn } = await ask('noted');
  const page = await visit(hub, `/traces/${trace_id}`, { token: dana });
  await cardOn(page).getByLabel('Note').fill(`Tried it with ${FORGE_TOKEN}`);
  await button(cardOn(page), 'Approve').click();
  const link = cardOn(page).getByRole('link', { name: 'Opened pull request' });
  expect(await link.getAttribute('href')).toMatch(
    new RegExp(`/acme/shop/pull/${hosted.pulls.at(-1).number}$`),
  );
  await textOf(cardOn(page).getByRole('status')).toMatch(/^Approved by dana/);

  const theirs = await visit(hub, `/traces/${trace_id}`, { token: eli });
  await main(theirs).toMatch(/Approved by dana\. Opened pull request #\d+\s+Tried it with \[REDACTED/);
});

test('a report whose reply is held by a limit, or muted, says so', async () => {
  const pull = hosted.openPull({ commits: [commit] });
  const build = (job: string) => `ci/junit?job=shop/${job}&build=1&commit=${commit}&pr=${pull.number}`;
  for (const job of ['created', 'edited']) await hub.send(build(job), FAILED);
  const page = await visit(hub, `/traces/${(await hub.post(build('held'), FAILED)).trace_id}`, {
    token: dana,
  });
  const report = page.getByRole('article', { name: 'Report by mine' });
  await freshTextOf(page, report).toMatch(/is held back \(next try at .*limits.repliesPerHour is reached/);

  const command = github.events.comment(hosted, pull, hosted.text('dana', '/signalbox mute'));
  await hub.send('code', command, { authorization: `Bearer ${SECRET}`, 'x-github-event': 'issue_comment' });
  await page.goto(`/traces/${(await hub.send(build('muted'), FAILED)).trace_id}`);
  await textOf(report).toContain('the thread is muted; "/signalbox unmute" ends that');
});
