// Fits agents/analysis/log/weights.ts, and scores the method on projects that it was not fitted on.
// Run it after any change to the cues or the features: npx tsx scripts/evaluate/logs-train.ts DATA_FOLDER
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure } from '../../agents/analysis/log/features.ts';
import { explainRows, readRows } from '../../agents/analysis/log/index.ts';
import type { Row } from '../../agents/analysis/log/rows.ts';
import { anyAndShare, copiesOf, type LogCase, logsOf, shareShown } from './logs-data.ts';
import { type Example, fitWeights } from './logs-fit.ts';

const FOLDS = 5;
/** Of the rows far from any label, cause or end, one in this many is used. */
const STRIDE = 8;
const TABLE = fileURLToPath(new URL('../../agents/analysis/log/weights.ts', import.meta.url));

/** The log as a server would print it that has no colours and does not say how each step ended. */
const withoutMarkers = (rows: Row[]): Row[] =>
  rows
    .filter(({ cues }) => !cues.includes('stepPassed') && !cues.includes('stepFailed'))
    .map((row) => ({ ...row, isRed: false }));

function exampleOf(rows: Row[], labelled: Set<number>): Example {
  const features = measure(rows);
  const columns = Object.values(features).flatMap((relations) => Object.values(relations));
  const { is, justAbove } = features.anyCause ?? {};
  return rows.flatMap(({ number }, index) => {
    const isNearLabel = rows
      .slice(Math.max(0, index - 10), index + 11)
      .some((row) => labelled.has(row.number));
    const matters = isNearLabel || is?.[index] || (justAbove?.[index] ?? 0) > 0.4 || index > rows.length - 60;
    if (!matters && index % STRIDE !== 0) return [];
    return {
      features: new Float32Array(columns.map((values) => values[index] ?? 0)),
      isLabelled: labelled.has(number),
      standsFor: matters ? 1 : STRIDE,
    };
  });
}

function tableFor(examples: Example[]): Record<string, Record<string, number>> {
  const subjects = Object.entries(measure([]));
  const size = subjects.flatMap(([, relations]) => Object.keys(relations)).length;
  const weights = [...fitWeights(examples, size)].map((weight) => Number(weight.toFixed(2)));
  return Object.fromEntries(
    subjects.map(([subject, relations]) => [
      subject,
      Object.fromEntries(Object.keys(relations).map((relation) => [relation, weights.shift() ?? 0])),
    ]),
  );
}

const [dataDir] = process.argv.slice(2);
if (!dataDir) throw new Error('Name the folder that holds ci-logs/.');

const projects: string[] = [];
const logs = [];
for (const [label, log] of logsOf<LogCase>(join(dataDir, 'ci-logs'))) {
  if (!projects.includes(label.project)) projects.push(label.project);
  const rows = await readRows([log]);
  const copies = copiesOf(label, log);
  const forms = [rows, withoutMarkers(rows)];
  const examples = forms
    .map((form) => exampleOf(form, new Set(copies.flat())))
    .filter((example) => example.some(({ isLabelled }) => isLabelled));
  logs.push({ fold: projects.indexOf(label.project) % FOLDS, forms, copies, examples });
}

const shares: number[][] = [];
for (let fold = 0; fold < FOLDS; fold++) {
  const table = tableFor(logs.flatMap((log) => (log.fold === fold ? [] : log.examples)));
  for (const { forms, copies } of logs.filter((log) => log.fold === fold))
    shares.push(
      forms.flatMap((rows) => {
        const { lines, passage } = explainRows(rows, table);
        return [lines, passage].map((shown) =>
          shareShown(
            copies,
            shown.map(({ number }) => number),
          ),
        );
      }),
    );
}
const measures = ['as they are', 'without colours and step results'].flatMap((form) => [
  `${form}, 30 lines`,
  `${form}, the passage`,
]);
for (const [index, name] of measures.entries())
  console.log(`Projects left out, logs ${name}: ${anyAndShare(shares.map((ofLog) => ofLog[index] ?? 0))}`);

const entries = Object.entries(tableFor(logs.flatMap(({ examples }) => examples)));
writeFileSync(
  TABLE,
  `/** Fitted by scripts/evaluate/logs-train.ts. features.ts says what each weight multiplies. */
export const WEIGHTS: Record<string, Record<string, number>> = {
${entries.map(([subject, weights]) => `${subject}: ${JSON.stringify(weights)},`).join('\n')}
};`,
);
execFileSync('npx', ['biome', 'format', '--write', TABLE]);
