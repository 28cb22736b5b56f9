import { constants } from 'node:os';
import { type Command, InvalidArgumentError } from 'commander';
import { counted, shortCommit } from '../../text/wording.ts';
import type { Request } from '../bisect/search.ts';
import { print } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';

const MOST_RUNS = 200;

type Options = DataOptions & Omit<Request, 'command' | 'signal' | 'onRun'>;

function runLimit(value: string): number {
  if (!/^[1-9]\d*$/.test(value) || Number(value) > MOST_RUNS)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_RUNS}.`);
  return Number(value);
}

const showRun: Request['onRun'] = (commit, outcome, undone) =>
  console.error(
    `${outcome}  ${shortCommit(commit)}${undone ? ` without ${counted(undone.length, 'hunk')}` : ''}`,
  );

async function run(command: string[], options: Options): Promise<void> {
  const [{ search }, { showFinding }] = await Promise.all([
    import('../bisect/search.ts'),
    import('../bisect/show.ts'),
  ]);
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(name, () => interruption.abort(128 + constants.signals[name]));
  const { signal } = interruption;

  const finding = await search({
    ...options,
    command,
    signal,
    onRun: options.json ? () => {} : showRun,
  }).catch((error: unknown) => {
    if (signal.aborted) process.exit(signal.reason);
    throw error;
  });
  const { range, ...data } = finding;
  print(options, { ...data, runs: data.trials.length }, () => showFinding(finding));
  if ('status' in finding) process.exitCode = 1;
}

export function addBisect(program: Command): void {
  dataCommand(program, 'bisect <command...>', 'prove which commit broke a test, by running it')
    .usage('--good <rev> [options] -- <command...>')
    .option('--repo <dir>', 'a git repository, bare or not; it is only read', '.')
    .requiredOption('--good <rev>', 'a commit where the test passed')
    .option('--bad <rev>', 'a commit where it fails', 'HEAD')
    .option(
      '--failure <file>',
      "its log or test report, to rank the suspects by; the command's output unless set",
    )
    .option('--max-runs <n>', 'answer "unknown" after this many runs', runLimit, 60)
    .option('--no-narrow', 'do not look for the hunks that matter')
    .addHelpText(
      'after',
      `\nThe command runs in a fresh checkout. Status 0 passes, 125 skips the commit, 128 or more stops, others fail.\n${examples(
        'bisect --good v2.1 -- go test ./cart -run TestTotal',
        "bisect --good main~20 --failure junit.xml -- sh -c 'npm ci || exit 125; npm test'",
      )}`,
    )
    .action(run);
}
