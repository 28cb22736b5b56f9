import { writeFileSync } from 'node:fs';
import { weigh } from '../../agents/analysis/diagnose/index.ts';
import { type Candidate, findCandidates } from '../../agents/analysis/diagnose/signals.ts';
import { table } from '../../cli/terminal/output.ts';
import { readFolders } from './folders.ts';
import { readFaults, rowsOf } from './incident-faults.ts';
import { fitWeights } from './regression.ts';

/** Where the fit starts, and is held to. A system that lacks a signal, such as CPU, then leaves its weight alone. */
const START: Candidate['signals'] = {
  anyShift: 1,
  inner: 1.5,
  cpuAndMemory: 1,
  outer: 1,
  innerAndOuter: 1,
  growth: 2,
  waits: -0.5,
  followsAlert: 2,
  excused: -3,
  callersSuffer: 1,
  slowLink: 3,
  starved: 2,
  apart: -1.5,
  alerting: -0.5,
};

const { dataDir } = readFolders('tsx scripts/evaluate/incident-fit.ts', ['incidents']);
const cases = (await readFaults(dataDir)).map((fault) => ({
  ...fault,
  answers: [fault.answer],
  candidates: findCandidates(fault.snapshot).map((each) => ({ ...each, id: each.service })),
}));
const fitWithout = (system?: string) =>
  fitWeights(
    cases.filter(({ set, visible }) => visible && set !== system),
    START,
  );

const leftOut = [...new Set(cases.map(({ set }) => set))].flatMap((system) => {
  const weights = fitWithout(system);
  return cases
    .filter(({ set }) => set === system)
    .map((each) => ({ ...each, ...weigh(each.candidates, weights) }));
});
const lines = Object.entries(fitWithout()).map(([name, weight]) => `  ${name}: ${weight},\n`);
writeFileSync(
  new URL('../../agents/analysis/diagnose/weights.ts', import.meta.url),
  `/** Written by scripts/evaluate/incident-fit.ts. */\nexport const WEIGHTS = {\n${lines.join('')}};\n`,
);
const rows = rowsOf(leftOut).map(({ measure, result, cases }) => [measure, result, String(cases)]);
console.log(table(['Measure', 'With its system left out', 'Cases'], rows));
