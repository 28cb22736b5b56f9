import { type Command, Option } from 'commander';
import { UsageError } from '../../schemas/errors.ts';
import type { Request } from '../review/change.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';
import { encodingOption } from './encoding.ts';

const SEVERITIES = ['info', 'warning', 'error'];

interface Options extends DataOptions, Request {
  sarif?: boolean;
  failOn: string;
}

async function run(range: string | undefined, options: Options): Promise<void> {
  if (range !== undefined && (options.staged || options.base !== undefined))
    throw new UsageError('Give only one of a range, --staged and --base.');
  if (range?.includes('..') === false)
    throw new UsageError(
      `"${range}" is no range such as main..topic. For the commits since a revision, use --base.`,
    );
  if (options.base === '') throw new UsageError('--base is empty.');

  const [{ reviewLocally }, { asJson, asText }, { asSarif }] = await Promise.all([
    import('../review/run.ts'),
    import('../review/show.ts'),
    import('../review/sarif.ts'),
  ]);
  const result = await reviewLocally({ ...options, base: range ?? options.base });
  const data = options.sarif ? asSarif(result) : options.json && asJson(result);
  process.stdout.write(`${data ? JSON.stringify(data) : asText(result)}\n`);
  const failing = SEVERITIES.slice(SEVERITIES.indexOf(options.failOn));
  if (result.findings.some(({ severity }) => failing.includes(severity))) process.exitCode = 1;
}

export function addReview(program: Command): void {
  dataCommand(program, 'review [range]', 'check a change as its pull request would be checked, with no hub')
    .option('--repo <dir>', 'a git repository; it is only read', '.')
    .addOption(new Option('--staged', 'only what is staged, as the index has it').conflicts('base'))
    .option('--base <rev>', 'the commits that HEAD has added since it left this revision')
    .addOption(new Option('--sarif', 'print SARIF 2.1.0, and nothing else').conflicts('json'))
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on a finding as grave as this')
        .choices(SEVERITIES)
        .default('error'),
    )
    .addOption(encodingOption('the source files'))
    .addHelpText(
      'after',
      `\nUnless told otherwise, it checks all that is not committed, with untracked files.\n${examples(
        'review --staged',
        'review --base origin/main --sarif > review.sarif',
        'review v2.1..v2.2 --json',
      )}`,
    )
    .action(run);
}
