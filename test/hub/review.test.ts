import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { signalbox } from '../support/cli.ts';
import { type TestCommit, TestRepository } from '../support/git.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { TestEditor, uriOf } from '../support/lsp.ts';
import { cleanUp, writeFiles } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const leak = (letters = 'a1B2') => `login('ghp_${letters.repeat(9)}');`;
const OLD = {
  '.signalbox/rules/alert.yml':
    'id: no-alert\nlanguage: js\nmessage: Use notify for $A.\nrule: { pattern: alert($A) }\n',
  'api/app.py': 'import os\nimport pickle\n',
  'cart.js': `alert(1);\n${leak()}\n`,
};

let github: Awaited<ReturnType<typeof startGitHub>>;
let hub: TestHub;
let git: TestRepository;

const hosted = () => github.repository('acme/shop');

function tell(event: string, payload: object) {
  const body = JSON.stringify(payload);
  const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  return hub.send('code', body, { 'x-github-event': event, 'x-hub-signature-256': signature });
}

/** The hub repeats a review in a trace of its own. */
async function settled(trace: Promise<unknown>) {
  await trace;
  for (const { trace_id } of (await hub.api('GET', '/traces?type=review_code&limit=1')).traces)
    await hub.settled(trace_id);
}

function propose(files: TestCommit['files'], details = {}) {
  const number = hosted().pulls.length + 1;
  const pull = hosted().openPull({
    commits: [git.pullRequest(number, { files })],
    baseCommit: git.commits[0],
    ...details,
  });
  const head = () => pull.commits.at(-1);
  const announce = (action = 'opened') =>
    tell('pull_request', github.events.pullRequest(hosted(), pull, action));
  return {
    pull,
    head,
    announce,
    push(files: TestCommit['files']) {
      pull.commits.push(git.pullRequest(number, { files }));
      pull.updatedAt = new Date(pull.updatedAt.getTime() + 1000);
      return announce('synchronize');
    },
    say: (user: string, text: string) =>
      settled(tell('issue_comment', github.events.comment(hosted(), pull, hosted().text(user, text)))),
    upload: (body: string | Buffer, more = 'build=1', commit = head()) =>
      settled(hub.send(`ci/sarif?job=shop/PR-${number}&commit=${commit}&${more}`, body)),
    comments: () => pull.comments.map(({ body }) => body).filter((body) => body.includes('Signalbox review')),
    status: () => hosted().status(head(), 'signalbox/review'),
  };
}

function sarif(linter: string, lines: number[], level = 'error') {
  const artifactLocation = { uri: 'file:///ci/workspace/api/app.py' };
  const results = lines.map((startLine) => ({
    ruleId: 'F401',
    level,
    message: { text: `${linter} dislikes line ${startLine}` },
    locations: [{ physicalLocation: { artifactLocation, region: { startLine } } }],
  }));
  return JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: linter } }, results }] });
}
const IMPORT = { 'api/app.py': `${OLD['api/app.py']}import sys\n` };

beforeAll(async () => {
  git = new TestRepository({ files: OLD });
  github = await startGitHub({ token: TOKEN, repositories: { 'acme/shop': { maintainers: ['dana'] } } });
  cleanUp(github.close);
  hub = await TestHub.start({
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
    },
    projects: {
      shop: { repo: { url: git.dir, forge: 'code', name: 'acme/shop' }, jenkinsJobs: 'shop/**', gate: true },
    },
  });
});

test('the pull request, the terminal and the editor give the same findings for one change', async () => {
  const files = {
    'cart.js': `${OLD['cart.js']}alert('${'ghp_'}${'c3D4'.repeat(9)}');\ndebugger; // signalbox-ignore[debugger] on purpose\n`,
    'api/app.py': `${OLD['api/app.py']}\ndef load(request):\n    breakpoint()\n    return pickle.loads(request.body)\n`,
    'wéb/a b.test.ts': '\ufeffit.only("a", () => {});\r\n',
    '.env': `\nTOKEN=${leak('e5F6')}\n`,
  };
  const trace = await propose(files).announce();
  const words = ({ file, line = 1, rule, message }: any) => `${file}:${line} ${rule} ${message}`;
  const inPullRequest = recordsOf(trace, 'report')[0].report.findings.map(words).sort();
  expect(inPullRequest.map((each: string) => /:\d+ (\S+)/.exec(each)?.[1])).toEqual(
    expect.arrayContaining(['secret', 'secret-file', 'no-alert', 'debugger', 'focused-test']),
  );

  const checkout = new TestRepository({ files: OLD });
  writeFiles(checkout.dir, files);
  const { json } = await signalbox(['review', '--json'], { cwd: checkout.dir });
  expect(json.findings.map(words).sort()).toEqual(inPullRequest);

  const editor = await new TestEditor().start([checkout.dir]);
  const inEditor: string[] = [];
  for (const file of Object.keys(files)) {
    const uri = uriOf(join(checkout.dir, file));
    await editor.open(uri);
    for (const { range, code, message } of editor.diagnostics(uri) ?? [])
      inEditor.push(words({ file, line: range.start.line + 1, rule: code, message }));
  }
  expect(inEditor.sort()).toEqual(inPullRequest);
  expect(await hub.api('POST', `/traces/${trace.trace_id}/replay`, {})).toMatchObject({ identical: true });
});

test('a leak fails the status of a bot’s draft, which gets no comment, until it is taken out', async () => {
  const change = propose({ 'a.js': leak() }, { draft: true, author: 'renovate[bot]' });
  await change.announce();
  expect(change.status()).toMatchObject({ state: 'failure', description: '1 error in 1 changed file' });
  await change.push({ 'a.js': 'debugger;' });
  expect(change.status()).toMatchObject({ state: 'success' });
  expect(change.pull.comments).toEqual([]);
});

test('a pull request with the same head keeps the status red only while it is open', async () => {
  const leaking = propose({ 'shared.js': leak() });
  await leaking.announce();
  // Its target has the commit already, so it adds nothing.
  const twin = () => propose({}, { commits: [leaking.head()], baseCommit: leaking.head() }).announce();

  await twin();
  expect(leaking.status()).toMatchObject({ state: 'failure' });
  leaking.pull.open = false;
  await twin();
  expect(leaking.status()).toMatchObject({ state: 'success' });
  leaking.pull.open = true;
  await leaking.announce('reopened');
  expect(leaking.status()).toMatchObject({ state: 'failure' });
});

test('a silenced error waits for a maintainer, whose word holds only while its file stays the same', async () => {
  const silenced = (letters?: string) => ({
    'a.js': `${leak(letters)} // signalbox-ignore[secret] it is revoked\n`,
  });
  const change = propose(silenced());
  await change.announce();
  const [command] = /\/signalbox accept \w+/.exec(change.comments()[0]) ?? [''];
  expect(change.comments()).toEqual([expect.stringContaining('it is revoked')]);
  await change.say('mallory', command);
  await change.say('dana', `/signalbox accept ${'0'.repeat(32)}`);
  expect(change.pull.comments.at(-1)?.body).toContain('was not obeyed');
  expect(change.status()).toMatchObject({ state: 'failure' });

  await change.say('dana', command);
  expect(change.status()).toMatchObject({ state: 'success' });
  expect(change.comments()).toEqual([expect.stringContaining('`dana` has accepted 1 silenced error')]);

  await change.push({ ...silenced(), 'b.js': 'run();\n' });
  expect(change.status()).toMatchObject({ state: 'success' });
  await change.push(silenced('c3D4'));
  expect(change.status()).toMatchObject({ state: 'failure' });
});

test('a source file that cannot be read does not pass', async () => {
  const change = propose({ 'a.js': `\0${leak()}` });
  await change.announce();
  expect(change.status()).toMatchObject({ state: 'failure' });
  expect(change.comments()).toEqual([expect.stringContaining('To accept 1 unread file')]);
});

test('a commit that is reviewed again for each linter counts as one answer, the latest', async () => {
  const since = new Date().toISOString();
  const verdicts = async () =>
    (await hub.api('GET', `/accuracy/cases?agent=review&since=${since}`)).cases.map(({ verdict }) => verdict);
  const change = propose(IMPORT);
  await change.announce();
  await change.upload(sarif('mild', [3], 'warning'));
  await change.upload(sarif('strict', [3]));
  expect(await verdicts()).toEqual(['errors']);

  await change.push({ 'b.js': 'debugger;\n' });
  expect(await verdicts()).toEqual(['remarks', 'errors']);
});

test('linters’ results on added lines join the one comment, before or after the pull request is known', async () => {
  const change = propose(IMPORT);
  await change.upload(sarif('early', [1, 3], 'warning'));
  expect(change.status()).toBeUndefined();
  await change.announce();
  expect(change.status()).toMatchObject({ state: 'success' });

  await change.upload(gzipSync(sarif('late', [1, 3])));
  expect(change.comments()).toEqual([
    expect.stringMatching(/late dislikes line 3[\s\S]*early dislikes line 3/),
  ]);
  expect(change.comments()[0]).not.toContain('line 1');
  expect(change.status()).toMatchObject({ state: 'failure' });

  await change.upload(sarif('late', [3]), 'build=2&at_most=warning');
  expect(change.status()).toMatchObject({ state: 'success', description: '1 warning in 1 changed file' });

  const before = change.head();
  await change.push({ 'b.js': 'run();\n' });
  await change.upload(sarif('slow', [3]), 'build=3', before);
  expect(change.comments()).toEqual([expect.stringContaining('Nothing found')]);
  expect(await hub.post(`ci/sarif?job=shop/a&build=1&commit=${before}`, '<xml/>')).toMatchObject({
    status: 400,
  });
});
