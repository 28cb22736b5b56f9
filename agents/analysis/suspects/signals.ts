import type { ToolResult } from '../../../schemas/tools/index.ts';
import type { FileEdit } from '../../../schemas/tools/repository.ts';
import { isConfiguration, isProse } from '../file-kinds.ts';
import { mostOf, sumOf } from '../ranking.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import type { Failure } from './failure.ts';
import type { Reach } from './reach.ts';

export type EditedCommit = ToolResult<'git_edits'>['commits'][number];
type EditedFunction = FileEdit['functions'][number];

const RECENT = 20;
const NAMED_BY_FAILURE = 0.5;
const WHOLE_FILE: EditedFunction = { name: '', changed: 1, kept: 0 };
const TIDYING =
  /\b((re)?format|prettier|javadoc|(check)?style|typo|whitespace|clean ?up|lint|warning|comment|findbugs|pmd|unused|annotation|imports)/i;

export interface Evidence {
  failure: Failure;
  reach: Reach;
  /** What the commits' `words` are positions in. */
  words: string[];
  /** Newest first, with only the edits that are more than comments and formatting. */
  commits: EditedCommit[];
  /** The range begins at a revision that was good. */
  isSinceGood: boolean;
  isYoung: boolean;
  /** From 0 to 1: how far some edits touch the code that the failing tests were written for. */
  guarded(edits: FileEdit[]): number;
}

/** Signals that span orders of magnitude are weighed by their logarithm. */
const magnitude = (amount: number, floor = 0.01): number => Math.log(floor + amount);

/** For each word, from 0 to 1, how few of the commits have it. */
function raritiesOf({ words, commits }: Evidence, wordsOf: (commit: EditedCommit) => number[]): number[] {
  const having = words.map(() => 0);
  for (const commit of commits)
    for (const word of new Set(wordsOf(commit))) having[word] = (having[word] ?? 0) + 1;
  const total = Math.max(commits.length, RECENT) + 1;
  return having.map((count) => Math.log(total / (count + 0.5)) / Math.log(total));
}

export const editsTest = (reach: Reach, { path, functions }: FileEdit): boolean =>
  reach.as('test', path).some((test) => functions.some(({ name }) => name === test.name));

export const doesNotParse = (
  path: string,
  { failure, reach }: Pick<Evidence, 'failure' | 'reach'>,
): boolean => failure.isSyntaxError && reach.as('trace', path).length > 0;

const nearness = ({ distance }: FileEdit): number => (distance === undefined ? 0 : 1 / (1 + distance / 3));

/** A name or text from the failure that an edit has too. A short one turns up anywhere. */
export function echoIn(
  { path, words: found }: FileEdit,
  { failure, words }: Pick<Evidence, 'failure' | 'words'>,
): string | undefined {
  if (isTestPath(path) || isProse(path)) return undefined;
  const isTelling = (literal: string) =>
    literal.length > 4 || (isConfiguration(path) && /\D{3}/.test(literal));
  return failure.literals.find((literal) => isTelling(literal) && found.includes(words.indexOf(literal)));
}

/** Commits from this age on are taken to have worked, since the failing test or code was written with them in place. */
function testedFrom(evidence: Evidence): number {
  const { commits, reach, isSinceGood } = evidence;
  const addsStart = ({ path, status }: FileEdit) => status === 'added' && path === reach.starts[0]?.path;
  const written =
    commits.find(({ edits }) => edits.some((edit) => editsTest(reach, edit))) ??
    commits.find(({ edits }) => edits.some(addsStart));
  if (!written || isSinceGood) return Number.POSITIVE_INFINITY;
  const isSuspect = ({ age, edits }: EditedCommit) =>
    age < written.age &&
    edits.some((edit) => (!isTestPath(edit.path) && reach.isReached(edit.path)) || echoIn(edit, evidence));
  return commits.some(isSuspect) ? written.age : written.age + 1;
}

export function signalsOf(evidence: Evidence) {
  const { failure, reach, words } = evidence;
  const inCode = raritiesOf(evidence, ({ edits }) => edits.flatMap((edit) => edit.words));
  const inMessages = raritiesOf(evidence, (commit) => commit.words);
  const worth = (found: number[], kind: string[], rarities: number[]) =>
    sumOf(found, (word) => (kind.includes(words[word] ?? '') ? (rarities[word] ?? 0) : 0));
  const tested = testedFrom(evidence);
  // In a young repository the commit that wrote everything is recent too, and would outweigh any small change.
  const oldest = evidence.commits.at(-1);
  const isGroundwork =
    oldest && oldest.age >= tested && oldest.edits.every(({ status }) => status === 'added');
  const groundwork = evidence.isYoung && isGroundwork ? oldest : undefined;

  /** No reference leads to a dependency, a setting or what is gone, but a failure may name it, as compilers do. */
  function weighed(edit: FileEdit) {
    const isUnreachable = isConfiguration(edit.path) || edit.status === 'moved' || edit.status === 'deleted';
    const named =
      (isUnreachable || failure.tests.length === 0) && echoIn(edit, evidence) ? NAMED_BY_FAILURE : 0;
    const changes = edit.functions.length > 0 ? edit.functions : [WHOLE_FILE];
    const functions = changes.map((each) => ({
      ...each,
      reach: named + reach.ofFunction(edit.path, each.name),
    }));
    return { ...edit, functions, reach: named + reach.ofEdit(edit) };
  }

  return (commit: EditedCommit) => {
    const edits = commit === groundwork ? [] : commit.edits.map(weighed);
    const code = edits.filter(({ path }) => !isTestPath(path));
    const functions = edits.flatMap((edit) => edit.functions);
    const linesKept = sumOf(
      edits,
      (edit) => edit.reach * Math.sqrt(sumOf(edit.functions, ({ kept }) => kept)),
    );
    const wordsInCode = (kind: string[], least: number) =>
      Math.log1p(
        mostOf(code, (edit) => Math.min(1, least + 3 * edit.reach) * worth(edit.words, kind, inCode)),
      );

    return {
      closestFile: magnitude(
        mostOf(edits, (edit) => edit.reach),
        0.001,
      ),
      closestFunction: magnitude(mostOf(functions, (each) => each.reach)),
      linesInCloseFunctions: magnitude(
        sumOf(functions, (each) => each.reach * Math.sqrt(each.changed)),
        0.003,
      ),
      linesKept: magnitude(linesKept / 5),
      nearTrace: mostOf(code, nearness),
      // A bracket that is left open shows far below, on a line that an old commit may have written.
      atSyntaxError: mostOf(edits, (edit) =>
        doesNotParse(edit.path, evidence) ? 1 + (commit.age < RECENT ? nearness(edit) : 0) : 0,
      ),
      guarded: evidence.guarded(commit.edits),
      testWordsInCode: wordsInCode(failure.testWords, 0),
      messageWordsInCode: wordsInCode(failure.messageWords, 0),
      literalsInCode: wordsInCode(failure.literals, 0.5),
      testWordsInMessage: Math.log1p(worth(commit.words, failure.testWords, inMessages)),
      tested: Number(commit.age >= tested),
      recency: -Math.log(5 + commit.age),
      recent: Number(commit.age < RECENT),
      breadth: Math.log1p(commit.total_files),
      tidying: Number(TIDYING.test(commit.subject)),
    };
  };
}
