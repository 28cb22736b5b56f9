import type { Hub } from '../../kit/agent.ts';
import { rank, SHOWN } from '../ranking.ts';
import { type Failure, readFailure, unique } from './failure.ts';
import { findGuarded } from './guarded.ts';
import { findReach, type Reach } from './reach.ts';
import { reasonsFor } from './reasons.ts';
import { doesNotParse, type Evidence, echoIn, signalsOf } from './signals.ts';
import { WEIGHTS } from './weights.ts';

export const SUSPECTS_NEEDS = ['list_dir', 'count_words', 'follow_references', 'git_edits'] as const;

const LONGEST_HISTORY = 10_000;
/** The public bugs have no syntax errors to fit this on. It outweighs all the words that a large commit shares with one. */
const AT_SYNTAX_ERROR = 8;
/** Nor have they tests with a past. This was chosen on the regressions of scripts/evaluate/proofs.ts. */
const GUARDED = 8;

type Repository = Pick<Hub<(typeof SUSPECTS_NEEDS)[number]>, 'call'>;

export interface Suspect {
  commit: string;
  subject: string;
  author: string;
  time: string;
  /** Short phrases, the strongest first. None means that nothing ties the commit to the failure. */
  reasons: string[];
  /** Its share of the suspicion, from 0 to 1. */
  score: number;
  /** Files that it changed, those closest to the failure first. */
  files: string[];
}

export interface SuspectsQuery {
  /** Test names, messages, stack traces or compiler errors. */
  failureText: string;
  rev?: string;
  /** A revision that was still good: only later commits are suspects. */
  after?: string;
  /** Keeps to this many of the newest non-merge commits. */
  last?: number;
  /** Also reads the failing tests' own commits, which is worth its time where each wrong guess costs a build. */
  isThorough?: boolean;
}

/** A test that the revision does not have yet shows a bug that may be of any age. One that it has used to pass. */
function isNewTest({ tests }: Failure, { starts }: Reach): boolean {
  const named = tests.some(({ name }) => name);
  return named && !starts.some(({ role, isInPlace }) => role === 'test' && isInPlace);
}

export async function findCandidates(hub: Repository, query: SuspectsQuery) {
  const { failureText, rev, after, last, isThorough } = query;
  const failure = readFailure(failureText);
  const reach = await findReach(hub, failure, rev);
  const words = unique([...failure.literals, ...failure.testWords, ...failure.messageWords]);
  const range = { rev, after, last: Math.min(last ?? LONGEST_HISTORY, LONGEST_HISTORY) };
  const history = await hub.call('git_edits', { ...range, files: reach.files, words });

  const commits = history.commits.map((commit) => {
    const edits = commit.edits.toSorted((a, b) => reach.ofEdit(b) - reach.ofEdit(a));
    return {
      ...commit,
      edits: edits.filter(
        (edit) =>
          edit.functions.length > 0 ||
          edit.status === 'deleted' ||
          echoIn(edit, { failure, words }) ||
          // A lost comma or semicolon looks like formatting.
          doesNotParse(edit.path, { failure, reach }),
      ),
      files: [...edits.map(({ path }) => path), ...commit.other_files],
    };
  });
  const evidence: Evidence = {
    failure,
    reach,
    words,
    commits,
    isSinceGood: after !== undefined,
    isYoung: history.is_young,
    guarded: isThorough ? await findGuarded(hub, reach, { rev, suspects: commits }) : () => 0,
  };
  const signals = signalsOf(evidence);
  const mayBeOld = !after && !failure.isSyntaxError && !history.is_young && isNewTest(failure, reach);
  return {
    kind: mayBeOld ? ('oldBug' as const) : ('regression' as const),
    candidates: commits
      .filter(({ ignored }) => !ignored)
      .map((commit) => ({
        ...commit,
        signals: signals(commit),
        reasons: () => reasonsFor(commit, evidence),
      })),
  };
}

/** The commits most likely to have caused a failure, best first, up to 20. */
export async function rankSuspects(hub: Repository, query: SuspectsQuery): Promise<Suspect[]> {
  const { kind, candidates } = await findCandidates(hub, query);
  return rank(candidates, { ...WEIGHTS[kind], atSyntaxError: AT_SYNTAX_ERROR, guarded: GUARDED })
    .slice(0, SHOWN)
    .map(({ commit, subject, author, time, reasons, score, files }) => ({
      commit,
      subject,
      author,
      time,
      reasons: reasons(),
      score,
      files,
    }));
}
