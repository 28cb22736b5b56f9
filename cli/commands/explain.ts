import type { Command } from 'commander';
import { messageOf } from '../../schemas/errors.ts';
import { print, printable } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';

async function explain(file: string, options: DataOptions): Promise<void> {
  const [{ openBuildOutput }, { showLog, showReport }] = await Promise.all([
    import('../explain/input.ts'),
    import('../explain/show.ts'),
  ]);
  const input = await openBuildOutput(file);
  if ('report' in input) {
    const { total, failed, skipped, failures, flaky } = input.report;
    const data = { file, tests: { total, failed, skipped }, failures, flaky };
    return print(options, data, () => showReport(file, input.report));
  }
  const { explainLog } = await import('../../agents/analysis/log/index.ts');
  const explanation = await explainLog(input.log);
  const { cause, lines, passage, trouble } = explanation;
  const data = {
    file,
    lines: lines.map(({ number }) => number),
    cause: cause && { line: cause.number, text: cause.text },
    passage: passage.map(({ number }) => number),
    intermittent: !!trouble,
    reason: trouble?.reason,
  };
  print(options, data, () => showLog(file, explanation));
}

export function addExplain(program: Command): void {
  dataCommand(program, 'explain <file...>', 'say why a build failed, from its console log or test report')
    .addHelpText(
      'after',
      `\nA file is a console log or a test report: JUnit, TRX, NUnit, xUnit.net, TestNG, go test -json, Jest,\nCTRF, TAP or Jenkins. It may be gzipped, and reports may be in a tar or zip. "-" is standard input.\n${examples(
        'explain console.log',
        'explain --json target/surefire-reports/*.xml',
      )}`,
    )
    .action(async (files: string[], options: DataOptions) => {
      for (const [index, file] of files.entries()) {
        if (index > 0 && !options.json) process.stdout.write('\n');
        await explain(file, options).catch((error: unknown) => {
          process.exitCode = 2;
          console.error(printable(`Cannot read ${file}: ${messageOf(error)}`));
          if (options.json) print(options, { file, error: messageOf(error) }, String);
        });
      }
    });
}
