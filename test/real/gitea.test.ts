import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import adapter from '../../adapters/gitea/index.ts';
import { all } from '../../adapters/kit/forge/rest.ts';
import { renderMarkdown } from '../../adapters/kit/markup/markdown.ts';
import { prose } from '../../schemas/document.ts';
import { NotFound } from '../../schemas/errors.ts';
import { connect, eventWith, projectOn, replyWith, SIGNAL, threadOf } from '../support/forge.ts';
import { startGitea } from '../support/gitea.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { checkAgainst, recordRequests } from '../support/openapi.ts';

const NAME = 'dana/shop';
const REPO = `/repos/${NAME}`;
const FILE = 'src/größe und preis.js';
const REVIEWER = kitAgent(
  `return { title: 'Read ' + event.refs.commit, findings: [
    { message: 'Rounds too early', file: ${JSON.stringify(FILE)}, line: 2, severity: 'warning',
      suggestion: { type: 'inline_snippet', content: 'total += price;' } },
    { message: 'Not in the diff', file: ${JSON.stringify(FILE)}, line: 90 },
  ] };`,
  { handles: ['review_code'] },
);
const project = projectOn(NAME);
const requests = recordRequests('Gitea');

let gitea: any, dana: any, bot: any, mallory: any, hub: TestHub, code: any;

beforeAll(async () => {
  gitea = await startGitea();
  dana = await gitea.addUser('dana');
  bot = await gitea.addUser('signalbox');
  mallory = await gitea.addUser('mallory');
  await dana.api('POST', '/user/repos', {
    name: 'shop',
    private: true,
    auto_init: true,
    default_branch: 'main',
  });
  await dana.api('PUT', `${REPO}/collaborators/signalbox`, { permission: 'admin' });
  await dana.api('PUT', `${REPO}/collaborators/mallory`, { permission: 'read' });

  const settings = { url: gitea.url, token: bot.token };
  code = connect(adapter, settings);
  hub = await TestHub.start(
    {
      connections: { code: { type: 'gitea', ...settings, webhookSecret: SECRET } },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'review_code', agent: 'mine', when: { branch: 'reviewed-*' } }],
    },
    { 'mine.mjs': REVIEWER },
  );
  // Two hooks, so that every event comes twice: as JSON and as a form.
  for (const content_type of ['json', 'form'])
    await dana.api('POST', `${REPO}/hooks`, {
      type: 'gitea',
      active: true,
      events: ['pull_request', 'issue_comment'],
      config: { url: `${hub.url}/hooks/code`, secret: SECRET, content_type },
    });
});

async function open(branch: string, title = 'A change') {
  const commit = await dana.commit(NAME, branch, FILE, 'let total = 0;\ntotal += round(price);\n');
  const { number } = await dana.api('POST', `${REPO}/pulls`, { head: branch, base: 'main', title });
  return { number, commit };
}

const commentsOn = (number: number) => dana.api('GET', `${REPO}/issues/${number}/comments`);
const showing = (text: string) => [{ body: expect.stringContaining(text), user: { login: 'signalbox' } }];

async function notesOn(number: number) {
  const reviews = await dana.api('GET', `${REPO}/pulls/${number}/reviews`);
  const lists = reviews.map(({ id }: any) =>
    dana.api('GET', `${REPO}/pulls/${number}/reviews/${id}/comments`),
  );
  return (await Promise.all(lists)).flat();
}

test('a pull request gets one comment, updated in place after a second push, and its finding once', async () => {
  const { number, commit } = await open('reviewed-1');
  await expect.poll(() => commentsOn(number)).toMatchObject(showing(commit));
  const [{ id }] = await commentsOn(number);
  await expect
    .poll(() => notesOn(number))
    .toMatchObject([{ path: FILE, position: 2, body: expect.stringContaining('total += price;') }]);

  const second = await dana.commit(
    NAME,
    'reviewed-1',
    FILE,
    'let total = 0;\ntotal += round(price);\npay();\n',
  );
  await expect.poll(() => commentsOn(number)).toMatchObject(showing(second));
  const [comment] = await commentsOn(number);
  await hub.settled(comment.body.match(/trace `(\w+)`/)[1]);
  expect(comment.id).toBe(id);
  expect(await notesOn(number)).toHaveLength(1);
});

test('a note that a failed review left pending is not doubled, whatever else the diff holds', async () => {
  await dana.commit(NAME, 'pending', 'logo.png', '\0\0binary');
  await dana.commit(NAME, 'pending', 'empty.txt', '');
  const { number, commit } = await open('pending');
  const reviews = `${REPO}/pulls/${number}/reviews`;
  const annotate = (...lines: number[]) => {
    const findings = lines.map((line) => ({ file: FILE, line, message: line === 1 ? 'First' : 'Second' }));
    const reply = replyWith({ title: 'Review', findings }, eventWith({ commit }, 'review_code'));
    return code.comments.pull_request.annotate(threadOf(NAME, number), reply);
  };
  await annotate(1);
  const [{ body, pull_request_review_id: id }] = await notesOn(number);
  await bot.api('DELETE', `${reviews}/${id}`);
  const comments = [{ path: FILE, new_position: 1, body }];
  await bot.api('POST', reviews, { event: 'PENDING', body: 'Unfinished', commit_id: commit, comments });

  await annotate(1, 2);
  expect((await notesOn(number)).map(({ position }: any) => position).sort()).toEqual([1, 2]);
});

test('a draft is reviewed once its title says that it is ready', async () => {
  const { number, commit } = await open('reviewed-2', 'WIP: a change');
  await dana.api('PATCH', `${REPO}/pulls/${number}`, { title: 'A change' });
  await expect.poll(() => commentsOn(number)).toMatchObject(showing(commit));
});

test('our comment is found among 55 others and a copy of it, and is known to be gone once deleted', async () => {
  const { number } = await open('busy');
  const [comments, thread] = [code.comments.pull_request, threadOf(NAME, number)];
  for (let count = 0; count < 55; count++)
    await dana.api('POST', `${REPO}/issues/${number}/comments`, { body: 'Hm' });
  const posted = await comments.create(thread, replyWith({ title: 'Ours' }));
  await mallory.api('POST', `${REPO}/issues/${number}/comments`, {
    body: (await commentsOn(number)).at(-1).body,
  });

  expect(
    await connect(adapter, { url: `${gitea.url}/api/v1`, token: bot.token }).comments.pull_request.find(
      thread,
    ),
  ).toEqual([posted]);
  await comments.remove(thread, posted);
  await expect(comments.update(thread, posted, replyWith({ title: 'Gone' }))).rejects.toThrow(NotFound);
});

test("Gitea's own renderer finds no mention, reference, link or image in hostile text", async () => {
  const hostile = `@dana closes #1 !1 dana/shop#1 ${gitea.url}/dana/shop/pulls/1 ![x](${gitea.url}/x.png) <img src=x> :smile: $x$ a@example.com`;
  const render = (Text: string) =>
    dana.api('POST', '/markdown', { Text, Mode: 'comment', Context: `${gitea.url}/${NAME}` });
  expect(await render(hostile)).toMatch(/<a /);
  const html = await render(
    renderMarkdown([
      { type: 'paragraph', content: prose(hostile) },
      { type: 'code', text: `\`\`\`\n/close\n${hostile}` },
    ]),
  );
  expect(html).toContain('@dana');
  expect(html).not.toMatch(/<(a|img)\b|class="(emoji|language-math)/);
});

test("an upload is confirmed by any of its pull request's commits, and a head finds its pull request", async () => {
  const { number, commit } = await open('built');
  const head = await dana.commit(NAME, 'built', 'more.js', 'more();\n');
  const confirmed = async (refs: object) =>
    (await code.complete(eventWith(refs), project, SIGNAL)).refs.pull_request;
  await expect
    .poll(() => confirmed({ commit: head }))
    .toMatchObject({ number, head_commit: head, target_branch: 'main' });
  expect(await confirmed({ commit, pull_request: { number } })).toMatchObject({ head_commit: head });
  expect((await confirmed({ commit: 'f'.repeat(40), pull_request: { number } })).head_commit).toBeUndefined();
  expect(await confirmed({ commit, pull_request: { number: 999 } })).toEqual({ number: 999 });
});

test('only those who may push are maintainers, and a token that may not ask says how to fix that', async () => {
  const { address } = threadOf(NAME, 1);
  const answers = ['dana', 'mallory', 'nobody-at-all'].map((user) =>
    code.isMaintainer(user, address, SIGNAL),
  );
  expect(await Promise.all(answers)).toEqual([true, false, false]);
  const reader = connect(adapter, { url: gitea.url, token: mallory.token });
  await expect(reader.isMaintainer('dana', address, SIGNAL)).rejects.toThrow(/administrators/);
});

test('open_pull_request opens one draft, however often it is asked', async () => {
  await dana.commit(NAME, 'signalbox-fix', 'fix.js', 'fixed();\n');
  const args = { head: 'signalbox-fix', title: 'Round once', body: 'See `cart.js`', draft: true };
  const call = () => code.tools.open_pull_request(args, { event: eventWith({}), project, signal: SIGNAL });
  const opened = await call();
  expect(opened.created).toBe(true);
  expect(await call()).toEqual({ ...opened, created: false });
  expect(await dana.api('GET', `${REPO}/pulls/${opened.number}`)).toMatchObject({
    draft: true,
    base: { ref: 'main' },
  });
});

test('catching up finds a pull request that was opened meanwhile', async () => {
  const since = new Date();
  const { number, commit } = await open('meanwhile');
  const identities = [];
  for await (const { identity } of code.missed(since, [project], SIGNAL)) identities.push(identity);
  expect(identities).toContainEqual([`${NAME}#${number}`, commit, 'ready']);
});

test('the token passes its checks, finds the repository and lets git read it', async () => {
  expect(await code.check([project])).toMatchObject([{ ok: true }, { ok: true }]);
  const url = `${gitea.url}/${NAME}.git`;
  expect(await code.discover()).toEqual({ repositories: [{ name: NAME, url }] });
  const header = `http.extraHeader=Authorization: ${await code.cloneAuthorization(url)}`;
  const { stdout } = await promisify(execFile)('git', ['-c', header, 'ls-remote', url]);
  expect(stdout).toContain('refs/heads/main');
});

test('an empty repository passes the check and has nothing to catch up on, unlike a missing one', async () => {
  await dana.api('POST', '/user/repos', { name: 'empty' });
  const checks = await code.check([projectOn('dana/empty'), projectOn('dana/missing')]);
  expect(checks.map(({ ok }: any) => ok)).toEqual([true, true, false]);
  expect(await all(code.missed(new Date(0), [projectOn('dana/empty')], SIGNAL))).toEqual([]);
});

test("every request of the tests above fits Gitea's own OpenAPI description", async () => {
  const description = await (await fetch(`${gitea.url}/swagger.v1.json`)).json();
  const { problems, operations } = checkAgainst(description, requests());
  expect(problems).toEqual([]);
  expect(operations.length).toBeGreaterThan(12);
});
