import type { Command } from 'commander';
import { messageOf } from '../../schemas/errors.ts';
import { unreadNote } from '../../text/decode.ts';
import { print, printable } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';
import { encodingOption } from './encoding.ts';

interface Options extends DataOptions {
  encoding?: string;
}

/** Both forms of the answer say when some of what they quote could not be read. */
function printAnswer(options: Options, data: object, quoted: unknown, show: () => string): void {
  const warning = unreadNote(JSON.stringify(quoted), '--encoding');
  print(options, { ...data, warning }, () => [show(), warning].filter(Boolean).join('\n'));
}

async function explain(file: string, options: Options): Promise<void> {
  const [{ openBuildOutput }, { showLog, showReport }] = await Promise.all([
    import('../explain/input.ts'),
    import('../explain/show.ts'),
  ]);
  const input = await openBuildOutput(file, options.encoding);
  if ('report' in input) {
    const { total, failed, skipped, failures, flaky } = input.report;
    const data = { file, tests: { total, failed, skipped }, failures, flaky };
    return printAnswer(options, data, data, () => showReport(file, input.report));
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
  printAnswer(options, data, [lines, passage], () => showLog(file, explanation));
}

export function addExplain(program: Command): void {
  dataCommand(program, 'explain <file...>', 'say why a build failed, from its console log or test report')
    .addOption(encodingOption('a file'))
    .addHelpText(
      'after',
      `\nA file is a console log or a test report: JUnit, TRX, NUnit, xUnit.net, TestNG, go test -json, Jest,\nCTRF, TAP or Jenkins. It may be gzipped, and reports may be in a tar or zip. "-" is standard input.\n${examples(
        'explain console.log',
        'explain --json target/surefire-reports/*.xml',
      )}`,
    )
    .action(async (files: string[], options: Options) => {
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
