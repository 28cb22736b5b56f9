/** Plants real regressions in real histories, and proves each in the sandbox. docs/evaluation.md has the method. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Command } from 'commander';
import { bisect, suspicionOf } from '../../agents/analysis/bisect/index.ts';
import { among, failedIn, passing, selectionOf } from '../../agents/analysis/bisect/results.ts';
import type { Outcome } from '../../agents/analysis/bisect/trials.ts';
import { rankSuspects } from '../../agents/analysis/suspects/index.ts';
import { troubleIn } from '../../agents/fix/attempt.ts';
import { readRange } from '../../cli/bisect/input.ts';
import { SandboxSettings } from '../../schemas/config/sandbox.ts';
import { type CommandRun, changeTools, type TestName } from '../../schemas/tools/changes.ts';
import { localHub, openLocal } from '../../workspace/git/local.ts';
import { localSandboxes } from '../../workspace/sandbox/local.ts';
import { runIn } from '../../workspace/sandbox/run.ts';
import { bury, type Case } from './buried.ts';
import { casesIn, cloneOf } from './trials.ts';

const program = new Command('tsx scripts/evaluate/proofs.ts')
  .argument('<data>', 'a folder with cases.jsonl, sandbox.json and clones in repos/; installs are kept there')
  .parse();
const dir = resolve(program.args[0] ?? '');
const settings = SandboxSettings.parse(JSON.parse(readFileSync(join(dir, 'sandbox.json'), 'utf8')));
const sandboxes = localSandboxes({ dir, dataDir: join(dir, 'data'), keys: { dir } });
const atGood = new Map<string, CommandRun>();

async function prove(bug: Case, scratch: string) {
  const { good, bad, culprit } = await bury(bug, cloneOf(bug.repo, join(dir, 'repos')), scratch);
  const repository = await openLocal(scratch);
  const place = { repository, sandboxes, settings, project: basename(bug.repo).replaceAll('.', '-') };
  const run = (rev: string, only: TestName[] = []) =>
    runIn(
      { ...place, signal: new AbortController().signal },
      changeTools.run_command.input.parse({ rev, only }),
    );

  // These two stand for the project's own green and red builds.
  const green = atGood.get(good) ?? (await run(good));
  atGood.set(good, green);
  if (!green.tests) return { verdict: 'not_run', output: green.output.slice(-2000) };
  const red = await run(bad);
  const tests = passing(failedIn(red.tests), green);
  if (!red.tests) return { verdict: 'not_run', output: red.output.slice(-2000) };
  if (tests.length === 0) return { verdict: 'no_regression' };

  const failures = red.tests.failures.filter((test) => !among(failedIn(green.tests))(test));
  const failureText = troubleIn({ ...red, tests: { ...red.tests, failures } });
  const suspects = await rankSuspects(localHub(scratch), {
    failureText,
    rev: bad,
    after: good,
    isThorough: true,
  });
  async function outcomeAt(commit: string): Promise<Outcome> {
    const result = await run(commit, selectionOf(tests));
    if (failedIn(result.tests).some(among(tests))) return 'fail';
    return passing(tests, result).length > 0 ? 'pass' : 'skip';
  }
  const range = await readRange(repository, { good, bad });
  const found = await bisect({ range, suspicion: suspicionOf(suspects) }, outcomeAt);
  return {
    verdict: found.verdict === 'proved' && found.commit !== culprit ? 'wrong' : found.verdict,
    rank: suspects.findIndex(({ commit }) => commit === culprit) + 1 || undefined,
    revisions: new Set(found.trials.map(({ commit }) => commit)).size,
    runs: found.trials.length,
    failureText,
  };
}

const results: { verdict: string; revisions?: number }[] = [];
for (const bug of casesIn<Case>(dir)) {
  const scratch = mkdtempSync(join(tmpdir(), 'signalbox-buried-'));
  try {
    const result = await prove(bug, scratch);
    console.log(JSON.stringify({ ...bug, ...result }));
    if (result.verdict !== 'no_regression') results.push(result);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
const count = (wanted: string) => results.filter(({ verdict }) => verdict === wanted).length;
const revisions = results.flatMap((result) => result.revisions ?? []).sort((a, b) => a - b);
console.error(
  `${count('proved')} of ${results.length} proved, ${count('wrong')} wrongly; median ${revisions[revisions.length >> 1]} revisions`,
);
process.exit();
