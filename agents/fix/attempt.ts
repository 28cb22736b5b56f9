import type { CommandRun, TestName } from '../../schemas/tools/changes.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Suspect } from '../analysis/suspects/index.ts';
import type { Refusal } from '../kit/refusal.ts';
import { failureText } from '../triage/failure.ts';

const MOST_TESTS_QUOTED = 5;

export type TestRun = ToolResult<'run_command'> | Refusal;

/** The failure, as it showed in the sandbox. */
export interface Failure {
  commit: string;
  /** Those whose newest commit it is. */
  branches: string[];
  /** The tests on the commit, with nothing changed. */
  run: ToolResult<'run_command'>;
  /** The tests to fix. None if the run names none: then only its exit status counts. */
  targets: TestName[];
  /** The revision before the suspects. What fails there too is not their doing. */
  before?: string;
  /** Of a fork's commits only this one is allowed, so a revert goes back to `before` and to none in between. */
  isFromFork?: boolean;
  /** Best first. */
  suspects: Suspect[];
}

export interface Revert {
  suspect: Suspect;
  paths: string[];
  /** Files that the suspect added go too, which needs a person's approval. */
  deletes?: boolean;
}

export interface Rewrite {
  explanation: string;
  edits: { path: string; replaces?: string | null; content: string }[];
}

export type Idea = Revert | Rewrite;

export type Judgement =
  | {
      result: 'verified';
      /** They failed in every run without the patch, and passed in every run with it. */
      fixed: TestName[];
      /** They fail with the patch too, and are not its doing. */
      unrelated: TestName[];
    }
  | { result: 'breaks'; broken: TestName[] }
  | { result: 'fails'; stopped?: CommandRun['stopped'] }
  /** The tests failed again with the patch, or they also passed without it. */
  | { result: 'unsteady' | 'flaky' }
  | { result: 'not_run'; refused: string };

/** Each starts from the build's commit, and not from the attempt before it. */
export type Attempt = Judgement & {
  idea: Idea;
  patch: string;
  /** What went wrong with it. */
  output: string;
};

/** The first failures that a run reports, or else what it printed. */
export function troubleIn({ tests, output = '' }: Partial<Pick<CommandRun, 'tests' | 'output'>>): string {
  const failures = tests?.failures.slice(0, MOST_TESTS_QUOTED) ?? [];
  return failures.map((test) => `${test.class_name} ${test.name}\n${failureText(test)}`).join('\n') || output;
}
