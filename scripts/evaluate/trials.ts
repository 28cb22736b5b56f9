import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { localHub } from '../../workspace/git/local.ts';
import { percent } from './logs-data.ts';

/** One question to a ranking, with its right answers. */
export interface Trial<Query> {
  measure: string;
  project: string;
  hub: ReturnType<typeof localHub>;
  query: Query;
  answers: string[];
}

export const casesIn = <Case>(folder: string): Case[] =>
  readFileSync(join(folder, 'cases.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export function cloneOf(repo: string, reposDir: string): string {
  const places = [repo, basename(repo)]
    .flatMap((name) => [name, `${name}.git`])
    .map((name) => join(reposDir, name));
  const clone = places.find(existsSync);
  if (!clone) throw new Error(`run: git clone --bare https://github.com/${repo} ${places[1]}`);
  return clone;
}

/** Counts how often a right answer comes first, and among the first five. */
export class Scores {
  readonly #places = new Map<string, number[]>();

  add({ measure, answers }: Pick<Trial<unknown>, 'measure' | 'answers'>, ranking: string[]): void {
    const place = ranking.findIndex((each) => answers.includes(each)) + 1 || Number.POSITIVE_INFINITY;
    this.#places.set(measure, [...(this.#places.get(measure) ?? []), place]);
  }

  get rows() {
    return [...this.#places].map(([measure, places]) => {
      const within = (top: number) => percent(places.filter((place) => place <= top).length / places.length);
      return {
        measure: `${measure}: first / in the top 5`,
        result: `${within(1)} / ${within(5)}`,
        cases: places.length,
      };
    });
  }
}
