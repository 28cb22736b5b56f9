import type { Finding } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { isOpen, type Judgement } from '../triage/cause.ts';
import type { Context } from '../triage/context.ts';
import { examineTests } from '../triage/test-causes.ts';
import { type Failure, judgeFailure } from '../triage/verdicts.ts';
import { causesFor } from './known-causes.ts';

/** Far more than triage takes, since a failure that is not looked at is not excused. */
const MOST_LOOKS_AT_REACH = 50;

/** As triage would, but a known cause counts only if it is narrow, and the change does not touch the test. */
function judge(failure: Failure, context: Context): Judgement {
  if (failure.test.name === '<init>') return { verdict: 'unknown', why: 'Its tests could not start.' };
  const knownCauses = causesFor(failure.test, context.knownCauses).filter(
    ({ verdict }) => verdict === 'new' || !failure.touched,
  );
  const judgement = judgeFailure(failure, { ...context, knownCauses });
  if (!isOpen(judgement) || isOpen(judgeFailure(failure, context))) return judgement;
  const flaw = failure.touched ? 'excuses no test that the change touches' : 'is too broad to excuse it';
  return { ...judgement, why: `The known cause that it matches ${flaw}. ${judgement.why}` };
}

/** One finding for each failed test. An error keeps the gate shut. */
export async function judgeTests(context: Context, hub: Hub): Promise<Finding[]> {
  const examined = await examineTests(context.event.tests?.failures ?? [], context, hub, {
    looks: MOST_LOOKS_AT_REACH,
    judge: (failure) => judge(failure, context),
  });
  return examined.map(({ failure, isUnexamined }) => {
    const judgement = judge(isUnexamined ? { ...failure, usesChange: true } : failure, context);
    const { class_name, name } = failure.test;
    return {
      test: { class_name, name },
      rule: judgement.verdict,
      message: judgement.why,
      severity: isOpen(judgement) ? 'error' : 'info',
      origin: 'repository',
    };
  });
}
