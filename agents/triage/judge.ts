import type { Hub } from '../kit/agent.ts';
import { type Cause, isOpen } from './cause.ts';
import type { Context } from './context.ts';
import { breakBesideTests, logCause } from './log-cause.ts';
import { testCauses } from './test-causes.ts';

export interface Judged {
  /** The most pressing first. */
  causes: [Cause, ...Cause[]];
  /** The build's uploads have said all of this already. */
  isRepeat: boolean;
}

export async function findCauses(context: Context, hub: Hub): Promise<Judged> {
  const { event, past } = context;
  const failures = event.tests?.failures ?? [];
  const [first, ...others] = await testCauses(context, hub);

  // A report's upload speaks for its own tests. The build's final result, or its log, speaks for all that happened.
  const isFinal = event.series?.part === undefined || !event.tests;
  const isRepeat =
    isFinal && !!past?.build.has_reported_failures && past.failures.every(({ is_reported }) => is_reported);
  const clearsTheChange = first !== undefined && !isOpen(first);
  if (isRepeat || (clearsTheChange && (isFinal || event.log))) {
    const beside = await breakBesideTests(failures, context, hub);
    if (beside)
      return { causes: first && !isRepeat ? [beside, first, ...others] : [beside], isRepeat: false };
  }
  return { causes: [first ?? (await logCause(context, hub)), ...others], isRepeat };
}
