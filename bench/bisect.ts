// `signalbox bisect` against `git bisect run`, on a test that also fails by chance: npm run bench:bisect [TRIALS]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { COMMITS, drawCase, simulate } from '../test/support/bisect.ts';
import { seeded } from '../test/support/chaos/random.ts';

const TRIALS = Number(process.argv[2] ?? 100);
const SIMULATED = 5000;
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

const dir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const [repo, runsFile] = [join(dir, 'repo'), join(dir, 'runs')];
const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', ...args], {
    cwd: repo,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

execFileSync('git', ['init', '--quiet', repo]);
const commits = Array.from({ length: COMMITS + 1 }, (_, number) => {
  writeFileSync(join(repo, 'number'), `${number}\n`);
  git('add', 'number');
  git('commit', '--quiet', '--message', `Commit ${number}`);
  return git('rev-parse', 'HEAD');
});
const [good = '', bad = ''] = [commits[0], commits.at(-1)];

/** Each gives the commit that it blames, if any. */
const TOOLS: Record<string, (command: string[]) => string | undefined> = {
  'signalbox bisect': (command) => {
    const args = [MAIN, 'bisect', '--json', '--repo', repo, '--good', good, '--bad', bad, '--', ...command];
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })).commit;
  },
  'git bisect run': (command) => {
    git('bisect', 'start', bad, good);
    spawnSync('git', ['bisect', 'run', ...command], { cwd: repo });
    const blamed = git('rev-parse', 'refs/bisect/bad');
    git('bisect', 'reset');
    return blamed;
  },
};

type Case = ReturnType<typeof drawCase>;
type Result = Case & { blamed?: number; runs: number };

/** The nth run's luck is drawn beforehand, so both tools meet the same. */
function runTool(tool: (typeof TOOLS)[string], each: Case, seed: number): Result {
  const random = seeded(seed);
  const luck = Array.from({ length: 100 }, () => Number(random.chance(each.flakeRate))).join('');
  const script = `printf . >>"$1"; [ $(cat number) -lt $2 ] && [ $(echo $3 | cut -c $(($(wc -c <"$1")))) = 0 ]`;
  writeFileSync(runsFile, '');
  const blamed = tool(['sh', '-c', script, 'sh', runsFile, `${each.culprit ?? COMMITS + 1}`, luck]);
  return {
    ...each,
    blamed: blamed ? commits.indexOf(blamed) : undefined,
    runs: readFileSync(runsFile).length,
  };
}

function summary(results: Result[]) {
  const share = (isOne: (result: Result) => boolean) =>
    `${((100 * results.filter(isOne).length) / results.length).toFixed(1)}%`;
  return {
    trials: results.length,
    right: share(({ blamed, culprit }) => blamed === culprit),
    'wrong commit blamed': share(({ blamed, culprit }) => blamed !== undefined && blamed !== culprit),
    'mean runs': Number((results.reduce((sum, { runs }) => sum + runs, 0) / results.length).toFixed(1)),
  };
}

async function simulated(cases: Case[]) {
  const random = seeded(2);
  const results: Result[] = [];
  for (const each of cases) {
    const found = await simulate(each, random);
    const blamed = found.verdict === 'proved' ? Number(found.commit) : undefined;
    results.push({ ...each, blamed, runs: found.trials.length });
  }
  return summary(results);
}

const random = seeded(1);
const drawn = (length: number) => Array.from({ length }, (_, trial) => drawCase(trial, random));
const chanceOnly = (length: number, flakeRate: number) =>
  Array.from({ length }, () => ({ culprit: undefined, flakeRate }));

const rows: Record<string, ReturnType<typeof summary>> = {};
for (const [name, cases] of Object.entries({
  mixed: drawn(TRIALS),
  'chance only, 50%': chanceOnly(TRIALS, 0.5),
})) {
  const seeds = cases.map(() => Math.floor(random.share() * 2 ** 32));
  for (const [toolName, tool] of Object.entries(TOOLS))
    rows[`${name}: ${toolName}`] = summary(cases.map((each, at) => runTool(tool, each, seeds[at] ?? 0)));
}
rmSync(dir, { recursive: true });

rows['mixed: simulated'] = await simulated(drawn(SIMULATED));
for (const percent of [30, 50, 70])
  rows[`chance only, ${percent}%: simulated`] = await simulated(chanceOnly(SIMULATED, percent / 100));
console.table(rows);
