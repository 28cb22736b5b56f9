import { table } from '../../cli/terminal/output.ts';
import { messageOf } from '../../schemas/errors.ts';
import culprit from './culprit.ts';
import flaky from './flaky.ts';
import { readFolders } from './folders.ts';
import incident from './incident.ts';
import incidents from './incident-faults.ts';
import locate from './locate.ts';
import logs from './logs.ts';
import silence from './silence.ts';

interface Row {
  measure: string;
  result: string;
  baseline?: string;
  cases: number;
}

const sets: Record<string, (dataDir: string, reposDir: string) => Promise<Row[]>> = {
  'ci-logs': logs,
  'ci-flaky': flaky,
  culprit,
  locate,
  silence,
  incidents,
  'incident-scenarios': incident,
};

const { dataDir, reposDir, only } = readFolders('npm run evaluate --', Object.keys(sets));
const rows: Row[] = [];
for (const [name, evaluate] of Object.entries(sets)) {
  if (!only.includes(name)) continue;
  console.error(`Measuring ${name}…`);
  try {
    rows.push(...(await evaluate(dataDir, reposDir)));
  } catch (error) {
    console.error(`${name} was not measured: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
console.log(
  table(
    ['Measure', 'Result', 'Cases', 'Baseline'],
    rows.map(({ measure, result, baseline = '', cases }) => [measure, result, String(cases), baseline]),
  ),
);
