import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { hunksAtFault } from '../../agents/analysis/bisect/at-fault.ts';
import { type Hunk, hunksOf, patchOf } from '../../agents/analysis/bisect/hunks.ts';
import { bisect, suspicionOf, type Verdict } from '../../agents/analysis/bisect/index.ts';
import type { Range } from '../../agents/analysis/bisect/range.ts';
import {
  NOT_STARTED,
  type Outcome,
  outcomeOfStatus,
  type Trial,
} from '../../agents/analysis/bisect/trials.ts';
import { rankSuspects } from '../../agents/analysis/suspects/index.ts';
import { UsageError } from '../../schemas/errors.ts';
import { oneLine } from '../../text/wording.ts';
import { GitFailure } from '../../workspace/git/git.ts';
import { localHub, openLocal } from '../../workspace/git/local.ts';
import { Checkout } from './checkout.ts';
import { readFailureFile, readRange } from './input.ts';

export interface Request {
  repo: string;
  good: string;
  bad: string;
  failure?: string;
  maxRuns: number;
  narrow: boolean;
  command: string[];
  signal: AbortSignal;
  onRun(commit: string, outcome: Outcome, undone?: Hunk[]): void;
}

export interface Narrowing {
  /** The test passes at the culprit once these are undone. */
  hunks: { file: string; line?: number; diff: string }[];
  /** How many the commit has. */
  of: number;
  runs: number;
}

type Stopped = { verdict: 'unknown'; reason: 'stopped'; status: number };

export type Finding = (Verdict | Stopped) & {
  range: Range;
  trials: Trial[];
  subject?: string;
  narrowing?: Narrowing;
};

/** The command asked to end the search, as it may ask `git bisect run`. */
class Stop extends Error {
  constructor(readonly status: number) {
    super(`the command ended with status ${status}`);
  }
}

async function narrowDown(checkout: Checkout, commit: string, files: string[], request: Request) {
  // Latin-1 keeps every byte, whatever the files' encoding.
  const diff = ['diff-tree', '--patch', '--binary', '--no-renames', `${commit}^`, commit];
  const all = hunksOf((await buffer(checkout.git.stream(diff))).toString('latin1'));
  const utf8 = (text: string) => Buffer.from(text, 'latin1').toString();

  let runs = 0;
  async function passesWithout(hunks: Hunk[]) {
    await checkout.reset(commit);
    try {
      const input = Buffer.from(patchOf(hunks), 'latin1');
      await checkout.git.text(['apply', '--reverse', '--whitespace=nowarn'], { input });
    } catch (error) {
      if (error instanceof GitFailure) return false;
      throw error;
    }
    runs++;
    const { status } = await checkout.run(request.command, request.signal);
    request.onRun(commit, outcomeOfStatus(status), hunks);
    return status === 0;
  }

  const kept = await hunksAtFault({ hunks: all, files }, passesWithout);
  const hunks = kept.map(({ path, line, text }) => ({
    file: utf8(path),
    line,
    diff: text.startsWith('@@') ? utf8(text) : '',
  }));
  return { hunks, of: all.length, runs };
}

/** Bisects in a checkout of its own. */
export async function search(request: Request): Promise<Finding> {
  const { repo, failure, command, signal } = request;
  const repository = await openLocal(repo);
  const range = await readRange(repository, request);
  const described = failure === undefined ? undefined : await readFailureFile(failure);

  return Checkout.with(repository.git, async (checkout) => {
    const trials: Trial[] = [];
    async function runAt(commit: string) {
      await checkout.reset(commit);
      return checkout.run(command, signal);
    }
    function judge(commit: string, status: number) {
      if (status >= 128) throw new Stop(status);
      const outcome = outcomeOfStatus(status);
      trials.push({ commit, outcome });
      request.onRun(commit, outcome);
      return outcome;
    }

    try {
      const first = await runAt(range.bad);
      if (NOT_STARTED.includes(first.status) && (await runAt(range.good)).status === first.status)
        throw new UsageError(
          `The command starts at neither end: ${oneLine(first.output.slice(-300), 300)}\nIt runs in a fresh checkout, which has only committed files.`,
        );
      const hasFailed = judge(range.bad, first.status) === 'fail';
      const failureText = stripVTControlCharacters(described ?? (hasFailed ? first.output : '')).trim();
      const query = { failureText, rev: range.bad, after: range.good, isThorough: true };
      const suspects = failureText ? await rankSuspects(localHub(repo), query) : [];

      const verdict = await bisect(
        { range, suspicion: suspicionOf(suspects), mostRuns: request.maxRuns },
        async (commit) => judge(commit, (await runAt(commit)).status),
        trials,
      );
      if (verdict.verdict !== 'proved') return { ...verdict, range };
      const { commit } = verdict;
      const subject = await repository.git.text(['log', '-1', '--format=%s', commit]);
      const files = suspects.find((suspect) => suspect.commit === commit)?.files ?? [];
      const canNarrow = request.narrow && range.parentsOf(commit).length > 0;
      const narrowing = canNarrow ? await narrowDown(checkout, commit, files, request) : undefined;
      return { ...verdict, range, subject: oneLine(subject), narrowing };
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      return { verdict: 'unknown', reason: 'stopped', status: error.status, range, trials };
    }
  });
}
