import { describe, expect, test } from 'vitest';
import { forStrangers } from '../../hub/policy/access/audience.ts';
import { Refused } from '../../schemas/errors.ts';
import { Report } from '../../schemas/report.ts';
import { brokenShop, changeToolsOn, RIGHT, SHOP, totalWith, WRONG } from '../../test/support/changes.ts';
import { TestRepository } from '../../test/support/git.ts';
import { repeating, runWith } from '../../test/support/runs.ts';
import { modelSaying, toolHub } from '../../test/support/tool-hub.ts';
import fix from './index.ts';

const OUTPUT = 'AssertionError on db.internal\n    at total (/work/src/total.js:2:20)';
const failing = { exit_code: 1, output: OUTPUT };
const passing = { exit_code: 0, output: '' };

/** The repository and the patches are real. The tests' result is scripted here, and real in test/real. */
async function run({ repo = brokenShop(), answers = {}, event = {}, passesWith = RIGHT } = {}) {
  const refs = { commit: repo.commits.at(-1), branch: 'origin/main' };
  const tools = changeToolsOn(repo, { event: { type: 'test_result', result: 'failed', refs, ...event } });
  const [tried, proposed]: any[][] = [[], []];
  const hub = toolHub({
    ...tools.answers,
    run_command: repeating(({ patch }) => {
      if (!tried.includes(patch)) tried.push(patch);
      return patch.includes(`+  const discount = ${passesWith}`) ? passing : failing;
    }),
    propose_change: (args) => ({
      number: proposed.push(args) + 6,
      created: true,
      branch: 'signalbox/x',
      commit: args.rev,
    }),
    ...answers,
  });
  return { repo, tried, proposed, report: Report.parse(await fix.run(tools.scope.event, hub)) };
}

const rewriting = (content: string, path = 'src/total.js', replaces = WRONG) => ({
  explanation: 'As db.internal says, it rounds too early',
  edits: [{ path, replaces, content }],
});

function modelSayingInTurn(...contents: string[]) {
  const prompts: string[] = [];
  const model = (args) =>
    (modelSaying(rewriting(contents[prompts.push(args.messages[1].content) - 1] ?? '')) as any).model();
  return { prompts, model };
}

const refusing = (reason: string) => () => Promise.reject(new Refused(reason));

describe('with no model', () => {
  test('it reproduces the failure, proves the culprit, and proposes the revert to the built branch', async () => {
    const { repo, tried, proposed, report } = await run();

    expect(tried).toEqual(['', expect.stringContaining(RIGHT)]);
    expect(proposed).toMatchObject([{ rev: repo.commits[2], base: 'main', patch: tried[1] }]);
    expect(report).toMatchObject({ verdict: 'proposed', suspects: [{ commit: repo.commits[1] }] });
    expect(report.title).toContain('pull request 7');
  });

  test('a rejection still leaves the verified patch, and strangers do not learn the note', async () => {
    const { report } = await run({
      answers: { propose_change: refusing('sam rejected it: ask db.internal') },
    });

    expect(report).toMatchObject({
      verdict: 'verified',
      summary: expect.stringContaining('sam rejected it'),
    });
    expect(forStrangers(report).suggestions[0]?.content).toContain(RIGHT);
    expect(JSON.stringify(forStrangers(report))).not.toContain('db.internal');
  });

  test('it stops after three attempts, and never undoes a test', async () => {
    const repo = brokenShop();
    repo.commit({ files: { 'a.js': '1', 'b.js': '1', 'c.js': '1' } });
    for (const name of ['a', 'b', 'c'])
      repo.commit({ files: { [`${name}.js`]: '2', 'test/total.test.js': name } });
    const { tried, report } = await run({ repo, passesWith: 'nothing' });

    expect(tried).toHaveLength(4);
    expect(tried.join()).not.toContain('total.test.js');
    expect(report.verdict).toBe('not_fixed');
    expect(JSON.stringify(forStrangers(report))).not.toContain('db.internal');
  });

  test.each([
    ['not_reproduced', () => passing],
    ['not_run', () => ({ exit_code: 127, output: 'sh: npm: not found' })],
    ['not_run', refusing('there is no sandbox')],
  ])('it changes nothing unless the tests run and fail: %s', async (verdict, run_command) => {
    const { report, proposed } = await run({ answers: { run_command } });
    expect(report).toMatchObject({ verdict, suggestions: [] });
    expect(proposed).toEqual([]);
  });

  test('a build that fails before any test is fixed by taking away the file that broke it', async () => {
    const repo = brokenShop();
    repo.commit({ files: { 'src/draft.js': 'const = ;\n' } });
    const broken = {
      exit_code: 1,
      install_failed: true,
      output: 'src/draft.js:1:7: error: Unexpected token',
    };
    const run_command = repeating(({ patch }) => (patch.includes('-const = ;') ? passing : broken));
    const { report } = await run({ repo, answers: { run_command } });
    expect(report).toMatchObject({ verdict: 'proposed', suspects: [{ commit: repo.commits[3] }] });
  });

  test.each([
    ['not_reproduced', runWith({ adds: 'passed', signs: 'failed' })],
    ['not_run', { ...failing, install_failed: true }],
  ])("the sandbox's own failure is not taken for the build's: %s", async (verdict, result) => {
    const event = { tests: runWith({ adds: 'failed' }).tests };
    const { report } = await run({ event, answers: { run_command: () => result } });
    expect(report.verdict).toBe(verdict);
  });

  test('it names the tests that fail anyway, and the files that were hidden from them', async () => {
    const hidden = { count: 1, paths: ['certs/dev.pem'] };
    const run_command = repeating(({ patch }) => ({
      ...runWith({
        total: patch.includes(`+  const discount = ${RIGHT}`) ? 'passed' : 'failed',
        signs: 'failed',
      }),
      hidden,
    }));
    const { report } = await run({
      event: { tests: runWith({ total: 'failed' }).tests },
      answers: { run_command },
    });

    expect(report.title).toContain('fixes 1 failing test');
    expect(JSON.stringify(report.evidence)).toMatch(/with or without.*signs.*certs\/dev.pem/);
    expect(JSON.stringify(forStrangers(report))).not.toContain('dev.pem');
  });

  test("a fork's branch gets the patch, no pull request, and nothing back that was never allowed", async () => {
    const repo = new TestRepository({ files: SHOP }, { files: { 'src/total.js': totalWith('unseen()') } });
    const commit = repo.commit({ files: { 'src/total.js': totalWith(WRONG) } });
    const refs = { commit, pull_request: { number: 1, base_commit: repo.commits[0] } };
    const { report, proposed, tried } = await run({ repo, event: { from_fork: true, refs } });
    expect([report.verdict, proposed]).toEqual(['verified', []]);
    expect(tried.join()).not.toContain('unseen');
  });
});

describe('with a model', () => {
  test('it corrects a patch that fails', async () => {
    const { model, prompts } = modelSayingInTurn('1', 'percent * 20');
    const { report } = await run({ answers: { model }, passesWith: 'percent * 20' });

    expect(prompts[1]).toContain('+  const discount = 1;');
    expect(report).toMatchObject({ verdict: 'proposed', suggestions: [{ origin: 'model' }] });
    expect(JSON.stringify(forStrangers(report))).not.toContain('db.internal');
  });

  test('it stops when the model repeats itself', async () => {
    const { tried, report } = await run({ answers: modelSaying(rewriting('1')) });
    expect(tried).toHaveLength(2);
    expect(report.summary).toContain('repeated');
  });

  test('the last attempt is a revert', async () => {
    const { tried, report } = await run({ answers: { model: modelSayingInTurn('1', '2', '3').model } });
    expect(tried).toHaveLength(4);
    expect(report.title).toMatch(/^Undoing/);
  });

  test('an edit of a test is never tried', async () => {
    const { tried } = await run({ answers: modelSaying(rewriting('2000)', 'test\\total.test.js', '1800)')) });
    expect(tried).toEqual(['', expect.stringContaining(RIGHT)]);
  });
});
