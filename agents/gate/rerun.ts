import type { Finding } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { isOpen } from '../triage/cause.ts';
import type { Context } from '../triage/context.ts';
import { logCause } from '../triage/log-cause.ts';

/** What a re-run could pass, or show to be a flake. */
const MAY_PASS = ['flaky', 'infrastructure', 'unknown'];

/** Whether a build that has ended with these failed tests may just have had bad luck. */
export async function isWorthRerun(findings: Finding[], context: Context, hub: Hub): Promise<boolean> {
  if (findings.length === 0) return !context.past?.build.failed && !isOpen(await logCause(context, hub));
  const rules = findings.map(({ rule = '' }) => rule);
  return !rules.includes('new') && rules.some((rule) => MAY_PASS.includes(rule));
}
