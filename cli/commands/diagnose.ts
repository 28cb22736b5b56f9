import type { Command } from 'commander';
import type { Diagnosis } from '../../agents/analysis/diagnose/index.ts';
import { paint, print, printable } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';

const SHOWN_TO_PEOPLE = 5;

function show({ verdict, services }: Diagnosis): string {
  const first = services[0]?.service;
  const answer = {
    likely: `The trouble likely began in ${first}.`,
    possible: `The trouble possibly began in ${first}.`,
    unknown: 'These metrics do not show where the trouble began.',
  }[verdict];
  const lines = services
    .filter(({ reasons }) => reasons.length > 0)
    .slice(0, SHOWN_TO_PEOPLE)
    .flatMap(({ service, score, reasons }) => [
      `${`${Math.round(100 * score)}%`.padStart(4)}  ${paint('bold', printable(service))}`,
      ...reasons.map((reason) => `      - ${printable(reason)}`),
    ]);
  return [printable(answer), ...lines].join('\n');
}

export function addDiagnose(program: Command): void {
  dataCommand(program, 'diagnose <snapshot>', 'rank the services in which an incident may have begun')
    .addHelpText(
      'after',
      `\nA snapshot is JSON, plain or gzipped, as docs/incidents.md describes. "-" is standard input.\n${examples(
        'diagnose incident.json.gz',
      )}`,
    )
    .action(async (file: string, options: DataOptions) => {
      const [{ readSnapshot }, { diagnose }] = await Promise.all([
        import('../snapshot-file.ts'),
        import('../../agents/analysis/diagnose/index.ts'),
      ]);
      print(options, diagnose(await readSnapshot(file)), show);
    });
}
