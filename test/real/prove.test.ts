import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { NODE_SANDBOX, RIGHT, totalWith, WRONG } from '../support/changes.ts';
import { TestRepository } from '../support/git.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { cleanUp, freePort, scratchDir } from '../support/scratch.ts';

// The hub, git and the sandbox are real. The forge is the stand-in for GitHub.

const NAME = 'acme/shop';
const TOKEN = 'token-for-tests';
const WAIT = { timeout: 60_000, interval: 200 };

/** From outside, a run can be held, failed whatever the code, or told how to end. */
const TEST = `const { existsSync, readFileSync } = require('node:fs');
require('node:test')('takes a percentage off', async () => {
  while (existsSync('/control/hold')) await new Promise((resolve) => setTimeout(resolve, 50));
  if (existsSync('/control/offline')) throw new Error('no route to host');
  const isUnlucky = existsSync('/control/luck') && readFileSync('/control/luck', 'utf8') === 'bad';
  const total = isUnlucky || existsSync('/control/broken') ? 2000 : require('../src/total.js').total(2000, 10);
  require('node:assert').equal(total, 1800);
});\n`;
const FAILURE = `<failure message="2000 == 1800">at total (/ci/shop/src/total.js:2:20)</failure>`;
const BREAK = {
  files: { 'src/total.js': totalWith(WRONG), 'src/mail.js': 'exports.greeting = "Hello";\n' },
  message: 'Tidy the discount',
};
const NOTE = { files: { 'NOTES.md': 'Tidied\n' }, message: 'Add notes' };
const HARMLESS = { files: { 'src/total.js': totalWith(`(${RIGHT})`) }, message: 'Add brackets' };

let hub: TestHub, github: any, hosted: any, repo: TestRepository, control: string, base: string;

beforeAll(async () => {
  control = scratchDir();
  chmodSync(control, 0o755);
  repo = new TestRepository({
    files: {
      'src/total.js': totalWith(RIGHT),
      'src/mail.js': 'exports.greeting = "Hi";\n',
      'test/total.test.js': TEST,
    },
  });
  [base] = repo.commits;
  github = await startGitHub({ token: TOKEN, repositories: { [NAME]: { maintainers: ['dana'] } } });
  cleanUp(github.close);
  hosted = github.repository(NAME);
  const project = (name: string, limits = {}) => ({
    repo: { url: repo.dir, forge: 'code', name: NAME },
    jenkinsJobs: [`${name}/**`],
    sandbox: {
      ...NODE_SANDBOX,
      prove: true,
      mounts: [...NODE_SANDBOX.mounts, { dir: control, at: '/control' }],
    },
    limits: { proofsPerHour: 100, ...limits },
  });
  hub = await TestHub.start({
    listen: `127.0.0.1:${await freePort()}`,
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
    },
    projects: { shop: project('shop'), frugal: project('frugal', { runsPerProof: 3, proofsPerHour: 1 }) },
  });
  await hub.settled(await build('shop/main', 1, base, 'branch=main', ''));
});

async function build(job: string, number: number, commit: string, where: string, inside = FAILURE) {
  const report = `<testsuite><testcase classname="total" name="takes a percentage off">${inside}</testcase></testsuite>`;
  return (await hub.post(`ci/junit?job=${job}&build=${number}&commit=${commit}&${where}`, report)).trace_id;
}

function open(changes: any[], details = {}, project = 'shop') {
  const head = repo.pullRequest(hosted.pulls.length + 1, ...changes);
  const commits = repo.commits.slice(-changes.length);
  const pull = hosted.openPull({ commits, baseCommit: base, ...details });
  const headers = { authorization: `Bearer ${SECRET}`, 'x-github-event': 'issue_comment' };
  return {
    commits,
    comments: () => pull.comments.map(({ body }) => body),
    build: (number = 1, inside?: string) =>
      build(`${project}/PR-${pull.number}`, number, head, `pr=${pull.number}`, inside),
    say: (text: string) =>
      hub.send('code', github.events.comment(hosted, pull, hosted.text('dana', text)), headers),
  };
}

async function withControl<Result>(
  name: string,
  work: (path: string) => Promise<Result>,
  make: any = writeFileSync,
) {
  const path = join(control, name);
  make(path, '');
  return work(path).finally(() => rmSync(path, { force: true }));
}

const runsIn = (trace: any) => recordsOf(trace, 'call').filter(({ tool }) => tool === 'run_command');
const traceOf = (id: string) => hub.api('GET', `/traces/${id}`);
const gradesIn = (id: string) =>
  expect.poll(
    async () => (await hub.api('GET', `/traces/${id}/grades`)).cases.map(({ grade }) => grade),
    WAIT,
  );
const proofIn = (trace: any) => recordsOf(trace, 'report').find(({ agent }) => agent === 'prove')?.report;

test('triage comments at once, and its comment gets the proof and the hunk, across a kill', async () => {
  const { commits, comments, build } = open([BREAK, NOTE]);
  const id = await withControl('hold', async () => {
    const id = await build();
    await expect.poll(comments, WAIT).toEqual([expect.stringContaining('Likely this change')]);
    return id;
  });
  await expect
    .poll(async () => runsIn(await traceOf(id)).length, { ...WAIT, interval: 20 })
    .toBeGreaterThan(0);
  await withControl('hold', async () => {
    await hub.kill();
    await hub.start();
    expect(proofIn(await traceOf(id))).toBeUndefined();
  });

  const trace = await hub.settled(id);
  const [comment, ...more] = comments();
  expect(more).toEqual([]);
  expect(comment).toMatch(
    new RegExp(`Proved: fails (\\d+) of \\1 at ${commits[0].slice(0, 7)}, passes at its parent`),
  );
  expect(comment).toContain(`-  const discount = ${WRONG}`);
  expect(comment).not.toMatch(/greeting|Likely/);
  const runs = runsIn(trace).filter(({ answer }) => answer.result);
  expect(new Set(runs.map(({ key }) => key)).size).toBe(runs.length);
  for (const run of runs) expect(run.arguments.only).toMatchObject([{ name: 'takes a percentage off' }]);
  expect(await hub.api('POST', `/traces/${id}/replay`)).toMatchObject({ identical: true, runs: [{}, {}] });
  await gradesIn(id).toEqual(['right', 'unknown']);
});

test('an innocent change gets a retraction, with no suspect and no revert left in it', async () => {
  const { comments, build } = open([HARMLESS]);
  const trace = await hub.settled(await build());
  expect(recordsOf(trace, 'report')[0].report.verdict).toBe('new');
  expect(comments()).toEqual([expect.stringMatching(/Retracted: .*passes 6 of 6/)]);
  expect(comments()[0]).not.toMatch(/Likely|Add brackets|undoes/);
  await gradesIn(trace.trace_id).toEqual(['wrong', 'unknown']);
});

test.each([
  ['broken', /Retracted: .*also fails/],
  ['offline', /Likely this change.*Not proved: the sandbox also fails/s],
])('a failure at the base too clears the change only if it is the same failure: %s', async (name, words) => {
  const { comments, build } = open([HARMLESS]);
  await withControl(name, async () => hub.settled(await build()));
  expect(comments()).toEqual([expect.stringMatching(words)]);
});

test('a newer build stops the proof', async () => {
  const { comments, build } = open([BREAK]);
  await withControl('hold', async () => {
    const id = await build();
    await expect.poll(async () => recordsOf(await traceOf(id), 'dispatch').length, WAIT).toBe(2);
    const newer = await build(2, '');
    expect(recordsOf(await hub.settled(id), 'skipped')).toMatchObject([
      { reason: `superseded by trace ${newer}` },
    ]);
    await hub.settled(newer);
  });
  expect(comments()).toEqual([expect.stringContaining('1 test passed')]);
});

test("a fork's code runs only once it is allowed, and then no other commit of it does", async () => {
  const { commits, comments, build, say } = open([BREAK, NOTE], { fromFork: true });
  const triaged = await hub.settled(await build());
  expect(recordsOf(triaged, 'dispatch')).toHaveLength(1);
  const ask = async () =>
    hub.settled(JSON.stringify(await say('/signalbox prove')).match(/in trace (\w+)/)?.[1] ?? '');
  expect(runsIn(await ask()).filter(({ answer }) => answer.result)).toEqual([]);
  expect(comments().at(-1)).toContain(`/signalbox allow ${commits[1]}`);

  await say(`/signalbox allow ${commits[1]}`);
  const runs = runsIn(await ask());
  expect(new Set(runs.map((run) => run.arguments.rev))).toEqual(new Set([commits[1], base]));
  expect(comments().at(-1)).toMatch(/Proved: .*passes at its base/);
  await gradesIn(triaged.trace_id).toEqual(['right']);
});

test("a proof keeps to its runs, and the next waits for the project's hour", async () => {
  const first = open([BREAK], {}, 'frugal');
  expect(runsIn(await hub.settled(await first.build()))).toHaveLength(3);
  expect(first.comments()).toEqual([expect.stringContaining('Not proved: 3 runs did not settle it')]);

  const id = await open([BREAK], {}, 'frugal').build();
  await expect
    .poll(async () => recordsOf(await traceOf(id), 'deferred'), WAIT)
    .toMatchObject([{ reason: 'limits.proofsPerHour is reached' }]);
});

test("a red main branch tells the culprit's pull request, though it stays red meanwhile", async () => {
  const merged = (commit: string) => hosted.openPull({ commits: [commit], open: false, merged: true });
  const [innocent, culprit, later] = [HARMLESS, BREAK, NOTE].map((change) => repo.commit(change));
  const abandoned = hosted.openPull({ commits: [culprit], open: false });
  const pulls = [abandoned, ...[innocent, culprit, later].map(merged)];
  const id = await withControl('hold', async () => {
    const id = await build('shop/main', 2, later, 'branch=main');
    await expect.poll(async () => recordsOf(await traceOf(id), 'dispatch').length, WAIT).toBe(2);
    await hub.settled(await build('shop/main', 3, repo.commit({}), 'branch=main'));
    return id;
  });

  expect(proofIn(await hub.settled(id))).toMatchObject({
    verdict: 'proved',
    suspects: [{ commit: culprit }],
  });
  expect(pulls.map(({ comments }) => comments.length)).toEqual([0, 0, 1, 0]);
  expect(pulls[2].comments[0].body).toMatch(/Proved: .*Tidy the discount.*on `main`/s);
});

test("a test that fails and passes in the sandbox is a flake in the tests' history", async () => {
  const good = repo.commit(HARMLESS);
  await hub.settled(await build('shop/other', 1, good, 'branch=master', ''));
  const failure = '<failure message="bad luck"/>';
  const trace = await withControl(
    'luck',
    async (pipe) => {
      const id = await build(
        'shop/other',
        2,
        repo.commit({ files: { 'src/total.js': totalWith(RIGHT) } }),
        'branch=master',
        failure,
      );
      await writeFile(pipe, 'good');
      await expect.poll(async () => runsIn(await traceOf(id)).length, WAIT).toBe(1);
      await writeFile(pipe, 'bad');
      return hub.settled(id);
    },
    (path: string) => execFileSync('mkfifo', ['-m', '644', path]),
  );
  expect(proofIn(trace)).toMatchObject({ verdict: 'flaky', title: expect.stringContaining('passes 1 of 2') });

  const next = await hub.settled(await build('shop/third', 1, repo.commit({}), 'branch=topic', failure));
  expect(recordsOf(next, 'report').map(({ report }) => report.verdict)).toEqual(['flaky']);
});
