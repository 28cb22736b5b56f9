/** Judges one failure by its history. These are plain functions: all that they know is in their arguments. */

import type { TestCase } from '../../schemas/test-report.ts';
import type { FailureHistory, Streak, TestHistory } from '../../schemas/tools/test-history.ts';
import { counted, isSameCommit } from '../../text/wording.ts';
import { CUES } from '../analysis/log/cues.ts';
import { troubleKindOf } from '../analysis/log/trouble-kinds.ts';
import type { Judgement } from './cause.ts';
import { isOnlyDocumentation } from './change.ts';
import type { Context, KnownCause } from './context.ts';
import { headline, linesOf } from './failure.ts';
import { code } from './names.ts';

export interface Failure {
  test: TestCase;
  /** A changed file that the test runs through, if there is one. */
  touched?: string;
  /** Whether the names in the test's code lead to a changed file, if that is known. */
  usesChange?: boolean;
  past: FailureHistory;
}

type Rule = (failure: Failure, context: Context) => Judgement | undefined;

export const NO_PAST: FailureHistory = {
  is_reported: false,
  same_code: [],
  own: [],
  target: [],
  elsewhere: {
    flaked_on_mainline: 0,
    came_and_went: 0,
    flaked_in_changes: 0,
    failed_in_changes: 0,
    had_these_values: false,
  },
};

/** One other change may have been flaky through its own fault, and one lone failure may be a break and its fix. */
const MIN_WITNESSES = 2;
/** A flaky test fails twice running now and then. */
const BROKEN_AFTER = 3;
const NO_ANSWER =
  /connection (?:to \S+ )?refused|ECONNREFUSED|UnknownHostException|ENOTFOUND|timed out|timeout(?:Error|Exception| of)|deadline exceeded|within \d+ ?m?s/i;

const unknown = (why: string): Judgement => ({ verdict: 'unknown', why });

const isFailed = (streak: Streak | undefined): streak is Streak & { outcome: 'failed' } =>
  streak?.outcome === 'failed';

const isAlike = ({ past }: Failure, streak: Streak | undefined): boolean =>
  isFailed(streak) && streak.signature !== undefined && streak.signature === past.signature;

const witnessesOf = ({ past: { elsewhere } }: Failure): number =>
  MIN_WITNESSES * elsewhere.flaked_on_mainline + elsewhere.came_and_went + elsewhere.flaked_in_changes;

const isKnownFlake = (failure: Failure): boolean => witnessesOf(failure) >= MIN_WITNESSES;

/** Whether the streak is this failure, and no mere bad luck. */
const isBreak = (failure: Failure, streak: Streak): boolean =>
  isAlike(failure, streak) && (streak.builds >= BROKEN_AFTER || !isKnownFlake(failure));

/** Other numbers mean another failure if they never varied before, or if the change could have altered them. */
const hasOtherValues = ({ past, touched }: Failure, { values, builds }: Streak): boolean =>
  values !== undefined && values !== past.values && (builds > 1 || touched !== undefined);

export const targetName = ({ past }: Context): string => code(past?.target?.branch ?? '');

export const asKnown = ({ verdict, advice }: KnownCause): Judgement => ({
  verdict,
  why: "The failure matches one of this project's known causes.",
  advice,
});

/** Passing and failing on the same code is flakiness, unless it has failed ever since: then the world changed. */
export function passedOnSameCode(builds: TestHistory['same_code']): Judgement | undefined {
  const green = builds.find(({ passed }) => passed);
  if (!green) return undefined;
  const passed = `The same commit passed in build ${green.number}`;
  return green === builds[0]
    ? { verdict: 'flaky', why: `${passed}.` }
    : unknown(`${passed}, but has failed ever since: something outside it may have changed.`);
}

export const becauseTouched = (touched: string | undefined): Judgement | undefined =>
  touched ? { verdict: 'new', why: `This change touches ${code(touched)}.` } : undefined;

/** A change that cannot have caused a failure is not blamed for it, however new the failure is. */
export const unlessDocumentation = (judgement: Judgement, { change }: Context): Judgement =>
  judgement.verdict === 'new' && isOnlyDocumentation(change)
    ? unknown(`${judgement.why} But this change is only to documentation, so try a re-run.`)
    : judgement;

/** References miss some ways in which code is used, so this doubt lasts only until the test fails again. */
const unlessOutOfReach = (judgement: Judgement, { usesChange, past }: Failure): Judgement =>
  judgement.verdict === 'new' && usesChange === false && !isFailed(past.own[0])
    ? unknown(`${judgement.why} But the test does not seem to use the changed code, so try a re-run.`)
    : judgement;

const known: Rule = ({ test }, { knownCauses }) => {
  const cause = knownCauses.find(
    ({ contains }) => test.message?.includes(contains) || test.details?.includes(contains),
  );
  return cause && asKnown(cause);
};

const outage: Rule = ({ test, touched }) => {
  // A test may assert on such a message, and a change may be what asks for a host that does not exist.
  if (touched || CUES.assertion.test(headline(test))) return undefined;
  const causes = linesOf(test.details ?? '').filter((line) => line.startsWith('Caused by'));
  const reason = [headline(test), ...causes]
    .map(troubleKindOf)
    .find((kind) => kind?.nature === 'outage')?.reason;
  return reason ? { verdict: 'infrastructure', why: `${reason}.` } : undefined;
};

const sameCode: Rule = ({ past }) => passedOnSameCode(past.same_code);

const brokenOnTarget: Rule = (failure, context) => {
  const streak = failure.past.target
    .map(({ latest }) => latest[0])
    .find((each) => each && isBreak(failure, each));
  if (!streak) return undefined;
  const [branch, { number }] = [targetName(context), streak.last];
  return hasOtherValues(failure, streak)
    ? unknown(`${branch} fails here too (build ${number}), but with other values.`)
    : { verdict: 'already_broken', why: `${branch} has the same failure (build ${number}).` };
};

const brokenAtBase: Rule = (failure, context) => {
  const { own, target } = failure.past;
  // A branch that has passed the test did not inherit this failure.
  if (own[0]?.outcome === 'passed' && failure.touched) return undefined;
  for (const { latest: [now] = [], base: [then] = [] } of target) {
    if (!then || !isBreak(failure, then) || hasOtherValues(failure, then)) continue;
    const had = `${targetName(context)} had the same failure where this branch left it (build ${then.last.number}).`;
    const fix = ` It is fixed on ${targetName(context)} (build ${now?.first.number}): rebase.`;
    return { verdict: 'already_broken', why: now?.outcome === 'passed' ? had + fix : had };
  }
  return undefined;
};

function flakesOf({ past: { elsewhere } }: Failure): string {
  const builds = elsewhere.flaked_on_mainline + elsewhere.came_and_went;
  const changes = elsewhere.flaked_in_changes;
  const places = [
    builds > 0 && counted(builds, 'mainline build'),
    changes > 0 && counted(changes, 'other change'),
  ];
  return `The same failure came and went in ${places.filter(Boolean).join(' and ')}`;
}

/** Even a flaky test can be broken for real. */
const flaky: Rule = (failure) => {
  if (!isKnownFlake(failure)) return undefined;
  const { test, touched, usesChange, past } = failure;
  const [before] = past.own;
  if (isFailed(before) && before.builds + 1 >= BROKEN_AFTER) return undefined;
  const doubt = [
    touched && `this change touches ${code(touched)}`,
    isFailed(before) && `the test failed in build ${before.last.number} too`,
    (test.failed_attempts ?? 1) > 1 && 'here it failed every retry',
    (past.elsewhere.values ?? past.values) !== past.values && 'always with other values',
    usesChange && !past.elsewhere.had_these_values && 'with other values, and the test uses the changed code',
  ].find(Boolean);
  return doubt
    ? unknown(`${flakesOf(failure)}, but ${doubt}. A pass on this commit would clear it.`)
    : { verdict: 'flaky', why: `${flakesOf(failure)}.` };
};

const otherwiseOnTarget: Rule = (failure, context) => {
  const streak = failure.past.target
    .flatMap(({ latest, base }) => [latest[0], base?.[0]])
    .find((each) => isFailed(each) && !isAlike(failure, each));
  return (
    streak &&
    unknown(`${targetName(context)} fails here too (build ${streak.last.number}), but with another message.`)
  );
};

const lostConnection: Rule = ({ test, touched, past }) => {
  const message = headline(test);
  if (touched || isFailed(past.own[0]) || CUES.assertion.test(message)) return undefined;
  return troubleKindOf(message) || NO_ANSWER.test(message)
    ? unknown(
        'Something that the test needs did not answer. A re-run will tell whether the change is at fault.',
      )
    : undefined;
};

const brokenBefore: Rule = (failure, { event, details }) => {
  // What an earlier commit of a pull request or a branch broke is still its doing.
  if (event.refs.pull_request || failure.past.target.length > 0) return undefined;
  const [before] = failure.past.own;
  if (!before) {
    const { age = 1 } = failure.test;
    return age > 1 && details?.changes.length !== 0
      ? { verdict: 'already_broken', why: `Failing in the last ${age} builds.` }
      : undefined;
  }
  if (!isFailed(before) || isSameCommit(before.first.commit, event.refs.commit)) return undefined;
  return isAlike(failure, before) && !hasOtherValues(failure, before)
    ? { verdict: 'already_broken', why: `Failing since build ${before.first.number}.` }
    : unknown(`Build ${before.last.number} failed here too, but with another message.`);
};

/** Too little to excuse the change, and too much to blame one that does not touch the test. */
const seenElsewhere: Rule = (failure, context) => {
  const { touched, past } = failure;
  if (touched) return undefined;
  for (const { latest, base } of past.target) {
    // A pass at the base shows that the change has the fix for all that failed before.
    const since = base?.[0]?.outcome === 'passed' ? base[0].last.number : 0;
    const streak = latest.find((each) => isAlike(failure, each) && each.last.number > since);
    if (streak)
      return unknown(
        `${targetName(context)} had the same failure in build ${streak.last.number}. If this branch lacks the fix, rebase.`,
      );
  }
  const [before] = past.own;
  if (witnessesOf(failure) > 0 && !isFailed(before))
    return unknown(`${flakesOf(failure)}. A re-run will tell whether the change is at fault.`);
  const others = past.elsewhere.failed_in_changes;
  return others >= MIN_WITNESSES
    ? unknown(`${counted(others, 'other change')} had the same failure.`)
    : undefined;
};

const fineOnTarget: Rule = ({ past, touched }, context) => {
  const streaks = past.target.flatMap(({ latest }) => latest.slice(0, 1));
  const fine = ['passed', 'unlisted'].flatMap((wanted) =>
    streaks.filter(({ outcome }) => outcome === wanted),
  )[0];
  if (!fine) return undefined;
  const why = `${targetName(context)} does not have this failure (build ${fine.last.number})`;
  return context.past?.target?.is_base_untested && !touched && past.own[0]?.outcome !== 'passed'
    ? unknown(`${why}, but this branch has newer commits of it, which no build has tested.`)
    : { verdict: 'new', why: `${why}.` };
};

const fineBefore: Rule = ({ test, past }, { event, change }) => {
  const fine = past.own.find(
    (streak) => !isFailed(streak) && !isSameCommit(streak.first.commit, event.refs.commit),
  );
  const green = change.after && past.own.length === 0 ? change.lastGreen : undefined;
  const number = (fine?.last ?? green)?.number;
  if (number !== undefined) return { verdict: 'new', why: `Build ${number} did not have this failure.` };
  return test.age === 1 ? { verdict: 'new', why: 'The build before did not have this failure.' } : undefined;
};

/** In order: the first that has something to say decides. */
const RULES: Rule[] = [
  outage,
  sameCode,
  brokenOnTarget,
  brokenAtBase,
  flaky,
  otherwiseOnTarget,
  lostConnection,
  brokenBefore,
  seenElsewhere,
  fineOnTarget,
  fineBefore,
  ({ touched }) => becauseTouched(touched),
];

/** Following references is slow, so it is worth it only where `usesChange` could alter the verdict. */
export const turnsOnUse = (failure: Failure, judge: (failure: Failure) => Judgement): boolean =>
  judge({ ...failure, usesChange: true }).verdict !== judge({ ...failure, usesChange: false }).verdict;

export function judgeFailure(failure: Failure, context: Context): Judgement {
  const teamsOwn = known(failure, context);
  if (teamsOwn) return teamsOwn;
  for (const rule of RULES) {
    const judgement = rule(failure, context);
    if (judgement)
      return failure.touched ? judgement : unlessOutOfReach(unlessDocumentation(judgement, context), failure);
  }
  return unknown('No earlier result is known, and nothing ties the failure to this change.');
}
