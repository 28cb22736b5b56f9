import type { TestName } from '../../schemas/tools/changes.ts';
import type { Hunk } from '../analysis/bisect/hunks.ts';
import type { Tally } from '../analysis/bisect/trials.ts';

/** The runs at one commit. */
export interface Runs extends Tally {
  commit: string;
  /** What they are about. None where only the exit status is known. */
  tests: TestName[];
}

export interface Proved extends Runs {
  verdict: 'proved';
  parents: (Tally & { commit: string })[];
  /** Missing for a merge, and for the whole of a fork's change. */
  about?: { subject: string; author: string };
  /** They undo what the tests fail for. */
  hunks: Hunk[];
}

export type Finding =
  | Proved
  | (Runs & { verdict: 'flaky' | 'not_reproduced' | 'already_broken' })
  /** Strangers may read `why`. `detail` is for the project's own people. */
  | { verdict: 'unproved'; why: string; detail?: string };
