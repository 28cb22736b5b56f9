import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rankSuspects, type SuspectsQuery } from '../../agents/analysis/suspects/index.ts';
import { localHub } from '../../workspace/git/local.ts';
import { replant } from './culprit-replanted.ts';
import { casesIn, cloneOf, Scores, type Trial } from './trials.ts';

interface Case {
  repo: string;
  failing_revision: string;
  failing_tests: { name: string; stack_trace: string }[];
  window: string[];
  culprit: string;
  meta?: { fix_commit?: string };
}

/** A trial's repository lasts until the next is asked for. */
export async function* culpritTrials(
  dataDir: string,
  reposDir: string,
): AsyncGenerator<Trial<SuspectsQuery> & { isReplanted: boolean }> {
  for (const [index, bug] of casesIn<Case>(join(dataDir, 'culprit')).entries()) {
    const clone = cloneOf(bug.repo, reposDir);
    const failureText = bug.failing_tests
      .map(({ name, stack_trace }) => `${name}\n${stack_trace}`)
      .join('\n');
    const real = { project: bug.repo, hub: localHub(clone), answers: [bug.culprit], isReplanted: false };
    yield { ...real, measure: 'Culprit of 20 commits', query: { failureText, rev: bug.window[0], last: 20 } };
    yield { ...real, measure: 'Culprit of all history', query: { failureText, rev: bug.failing_revision } };

    if (!bug.meta?.fix_commit) continue;
    const scratch = mkdtempSync(join(tmpdir(), 'signalbox-replanted-'));
    try {
      const planted = await replant(clone, scratch, bug.meta.fix_commit, 7 * index);
      if (!planted) continue;
      const built = { ...real, hub: localHub(scratch), answers: [planted.culprit], isReplanted: true };
      yield {
        ...built,
        measure: 'Replanted break (synthetic), of 20 commits',
        query: { failureText, rev: planted.rev, last: 20 },
      };
      yield {
        ...built,
        measure: 'Replanted break (synthetic), of all history',
        query: { failureText, rev: planted.rev },
      };
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
}

export default async function evaluateCulprit(dataDir: string, reposDir: string) {
  const scores = new Scores();
  for await (const trial of culpritTrials(dataDir, reposDir))
    scores.add(
      trial,
      (await rankSuspects(trial.hub, trial.query)).map(({ commit }) => commit),
    );
  return scores.rows;
}
