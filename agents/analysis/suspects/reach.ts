import type { ToolResult } from '../../../schemas/tools/index.ts';
import type { FileEdit } from '../../../schemas/tools/repository.ts';
import { stemOf } from '../../../text/paths.ts';
import type { Hub } from '../../kit/agent.ts';
import { isConfiguration, isProse, SOURCE_EXTENSIONS } from '../file-kinds.ts';
import { sumOf } from '../ranking.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import { anyFormOf, wordsOf } from '../words.ts';
import type { Failure } from './failure.ts';
import { findStarts, type Start } from './starts.ts';

/** What a file is worth that the failure is not seen to reach. */
const UNSEEN = { source: 0.003, configuration: 0.01, sharingItsName: 0.15 };
/** A test more often shows a fault than has one. */
const TEST_SHARE = 0.15;
const ASIDE_SHARE = 0.2;
/** A function that is further off than this may well not run at all. */
export const SEEN_TO_RUN = 0.015;
const GUESSED_FILES = 8;

type References = ToolResult<'follow_references'>;

/** How close each file and function is to a failure. About 1 is a place that the failure names. */
export class Reach {
  /** `name` is the function that was found there, and `line` is kept unless the code has moved since. */
  readonly starts: (Start & { isInPlace: boolean })[];
  readonly #files: Map<string, number>;
  readonly #functions: Map<string, number>;
  readonly #words: Set<string>;
  readonly #isPrecise: boolean;

  constructor(failure: Failure, starts: Start[], { starts: found, files, functions }: References) {
    this.starts = starts.map((start, at) => {
      const { name, exact = false } = found[at] ?? {};
      const isInPlace = start.line ? exact : name !== undefined;
      return { ...start, name, isInPlace, line: exact || !start.name ? start.line : undefined };
    });
    this.#functions = new Map(functions.map(({ path, name, weight }) => [`${path}\0${name}`, weight]));
    this.#files = new Map(
      files.map(({ path, weight }) => [
        path,
        weight + sumOf(functions, (each) => (each.path === path ? each.weight : 0)),
      ]),
    );
    this.#isPrecise = found.some(({ name }) => name);
    this.#words = new Set([...failure.testWords, ...failure.messageWords]);
  }

  /** The files that it reaches, the closest first, each with the lines that the traces name. */
  get files(): { path: string; lines: number[] }[] {
    return [...this.#files.keys()]
      .sort((a, b) => this.ofFile(b) - this.ofFile(a))
      .map((path) => ({
        path,
        lines: this.starts.flatMap((start) => (start.path === path && start.line) || []),
      }));
  }

  isReached(path: string): boolean {
    return (this.#files.get(path) ?? 0) > UNSEEN.configuration;
  }

  ofFile(path: string): number {
    const seen = this.#files.get(path) ?? 0;
    if (isTestPath(path)) return TEST_SHARE * seen;
    if (isProse(path)) return seen;
    const words = wordsOf(stemOf(path));
    const shared = words.filter((word) => this.#words.has(anyFormOf(word))).length / (words.length || 1);
    return (
      seen +
      UNSEEN.sharingItsName * shared ** 2 +
      (isConfiguration(path) ? UNSEEN.configuration : UNSEEN.source)
    );
  }

  /** When the failing code is known, a change to functions that it is not seen to call counts for less. */
  ofEdit({ path, functions }: FileEdit): number {
    const isAside =
      this.#isPrecise && functions.every(({ name }) => name && this.ofFunction(path, name) < SEEN_TO_RUN);
    return this.ofFile(path) * (isAside && functions.length > 0 ? ASIDE_SHARE : 1);
  }

  ofFunction(path: string, name: string): number {
    return (this.#functions.get(`${path}\0${name}`) ?? 0) * (isTestPath(path) ? TEST_SHARE : 1);
  }

  as(role: Start['role'], path: string): Reach['starts'] {
    return this.starts.filter((start) => start.role === role && start.path === path);
  }
}

type Repository = Pick<Hub<'list_dir' | 'count_words' | 'follow_references'>, 'call'>;

/** For a failure that names no file: the one that declares its test, or else those with most of its words. */
async function guessStarts(hub: Repository, failure: Failure, rev?: string): Promise<Start[]> {
  const names = failure.tests.map(({ owner, name = owner }) => name).filter(({ length }) => length <= 100);
  const words = [...names, ...failure.testWords, ...failure.messageWords, ...failure.literals];
  const { files } = await hub.call('count_words', {
    rev,
    words,
    extensions: SOURCE_EXTENSIONS,
    limit: GUESSED_FILES,
  });
  const tests = files.flatMap(({ path, declares }): Start[] =>
    names.flatMap((name, word) => (declares.includes(word) ? { path, name, role: 'test', weight: 1 } : [])),
  );
  return tests.length > 0
    ? tests
    : files.map(({ path }, place) => ({ path, role: 'guess', weight: 0.5 / (1 + place) }));
}

export async function findReach(hub: Repository, failure: Failure, rev?: string): Promise<Reach> {
  const named = await findStarts(hub, failure, rev);
  const starts = named.some(({ weight }) => weight > 0.3)
    ? named
    : [...named, ...(await guessStarts(hub, failure, rev))].slice(0, 100);
  const references = await hub.call('follow_references', {
    rev,
    starts: starts.map(({ role: _role, ...start }) => start),
    words: [...failure.testWords, ...failure.literals],
  });
  return new Reach(failure, starts, references);
}
