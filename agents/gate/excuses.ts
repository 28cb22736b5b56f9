import type { Finding } from '../../schemas/report.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import { isOpen, type Judgement } from '../triage/cause.ts';
import type { Context } from '../triage/context.ts';
import { testId } from '../triage/names.ts';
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

type Held = ToolResult<'quarantined_tests'>['tests'][number];

/** A person's quarantine covers any failure. One by evidence covers the known flake, though it fails twice or on every retry. */
function isCovered({ is_by_evidence }: Held, failure: Failure, context: Context): boolean {
  const { test, touched, past } = failure;
  if (touched || test.name === '<init>') return false;
  if (!is_by_evidence) return true;
  const [before, ...earlier] = past.own;
  const own = before?.outcome === 'failed' && before.builds === 1 ? earlier : past.own;
  const once = { ...failure, test: { ...test, failed_attempts: 1 }, past: { ...past, own } };
  return judge(once, context).verdict === 'flaky';
}

/** One finding for each failed test. An error keeps the gate shut. */
export async function judgeTests(context: Context, hub: Hub): Promise<Finding[]> {
  const held = new Map(
    (await tryCall(hub, 'quarantined_tests', {}))?.tests.map((test) => [testId(test), test]),
  );
  const examined = await examineTests(context.event.tests?.failures ?? [], context, hub, {
    looks: MOST_LOOKS_AT_REACH,
    judge: (failure) => judge(failure, context),
  });
  return examined.map(({ failure: found, isUnexamined }): Finding => {
    const { class_name, name } = found.test;
    const about = { test: { class_name, name }, origin: 'repository' } as const;
    const failure = isUnexamined ? { ...found, usesChange: true } : found;
    const judgement = judge(failure, context);
    const entry = held.get(testId(found.test));
    if (isOpen(judgement) && entry && isCovered(entry, { usesChange: true, ...failure }, context))
      return {
        ...about,
        rule: 'quarantined',
        message: `In quarantine until ${entry.expires.slice(0, 10)}.`,
        severity: 'info',
      };
    return {
      ...about,
      rule: judgement.verdict,
      message: judgement.why,
      severity: isOpen(judgement) ? 'error' : 'info',
    };
  });
}
