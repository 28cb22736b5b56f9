import { join } from 'node:path';
import { type LocateQuery, locateFiles } from '../../agents/analysis/locate/index.ts';
import { localHub } from '../../workspace/git/local.ts';
import { casesIn, cloneOf, Scores, type Trial } from './trials.ts';

export interface Case {
  repo: string;
  base_commit: string;
  issue: { title: string; description: string };
  files: string[];
}

/** One hub for each repository, so that its cases share what has been read. */
export function hubsIn(reposDir: string) {
  const hubs = new Map<string, Trial<LocateQuery>['hub']>();
  return (repo: string) => {
    const hub = hubs.get(repo) ?? localHub(cloneOf(repo, reposDir));
    hubs.set(repo, hub);
    return hub;
  };
}

export function locateTrials(dataDir: string, reposDir: string): Trial<LocateQuery>[] {
  const hubOf = hubsIn(reposDir);
  return casesIn<Case>(join(dataDir, 'locate')).map(({ repo, base_commit, issue, files }) => {
    const query = { text: `${issue.title}\n\n${issue.description}`, rev: base_commit };
    return { measure: 'Right file', project: repo, hub: hubOf(repo), query, answers: files };
  });
}

export default async function evaluateLocate(dataDir: string, reposDir: string) {
  const scores = new Scores();
  for (const trial of locateTrials(dataDir, reposDir))
    scores.add(
      trial,
      (await locateFiles(trial.hub, trial.query)).map(({ path }) => path),
    );
  return scores.rows;
}
