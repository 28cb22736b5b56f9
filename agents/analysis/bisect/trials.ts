/** `skip` says that the revision cannot be tested, as when it does not build. */
export type Outcome = 'pass' | 'fail' | 'skip';

export interface Trial {
  commit: string;
  outcome: Outcome;
}

export type Tally = Record<Outcome, number>;

/** How the runs ended at one commit, or at all of them. */
export function tallyOf(trials: readonly Trial[], commit?: string): Tally {
  const tally = { pass: 0, fail: 0, skip: 0 };
  for (const trial of trials) if (commit === undefined || trial.commit === commit) tally[trial.outcome]++;
  return tally;
}

/** A command's exit status, as `git bisect run` reads it. */
export function outcomeOfStatus(status: number): Outcome {
  if (status === 125) return 'skip';
  return status === 0 ? 'pass' : 'fail';
}

/** The shell's statuses for a program that it cannot start. */
export const NOT_STARTED = [126, 127];
