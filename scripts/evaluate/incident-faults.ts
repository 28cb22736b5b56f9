import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnosis, diagnose } from '../../agents/analysis/diagnose/index.ts';
import type { Snapshot } from '../../agents/analysis/diagnose/snapshot.ts';
import { readSnapshot } from '../../cli/snapshot-file.ts';
import { percent } from './logs-data.ts';

/** A fault that was injected into a real system. One in the code is mostly not `visible` in metrics. */
export interface Fault {
  id: string;
  set: string;
  answer: string;
  visible: boolean;
  snapshot: Snapshot;
}

export function readFaults(dataDir: string): Promise<Fault[]> {
  const folder = join(dataDir, 'incidents');
  const labels: Omit<Fault, 'snapshot'>[] = readFileSync(join(folder, 'labels.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return Promise.all(
    labels.map(async (label) => ({
      ...label,
      snapshot: await readSnapshot(join(folder, `${label.id}.json.gz`)),
    })),
  );
}

type Judged = Fault & Diagnosis;

function row(measure: string, cases: Judged[], counts: (each: Judged) => boolean) {
  const result = percent(cases.filter(counts).length / cases.length);
  return { measure: `Service at fault: ${measure}`, result, cases: cases.length };
}

export function rowsOf(all: Judged[]) {
  const isRight = ({ services, answer }: Judged) => services[0]?.service === answer;
  const isLikely = ({ verdict }: Judged) => verdict === 'likely';
  const visibleIn = (set: string) => all.filter((each) => each.set === set && each.visible);
  return [
    ...[...new Set(all.map(({ set }) => set))].map((set) => row(`first, in ${set}`, visibleIn(set), isRight)),
    row('says "likely"', all, isLikely),
    row('right when it says "likely"', all.filter(isLikely), isRight),
  ];
}

export default async function evaluateFaults(dataDir: string) {
  return rowsOf((await readFaults(dataDir)).map((fault) => ({ ...fault, ...diagnose(fault.snapshot) })));
}
