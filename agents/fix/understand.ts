import type { TestResultEvent } from '../../schemas/events.ts';
import { failedIn, passedIn, sameAs } from '../analysis/bisect/results.ts';
import { NOT_STARTED } from '../analysis/bisect/trials.ts';
import { rankSuspects } from '../analysis/suspects/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { orRefusal } from '../kit/refusal.ts';
import { readContext } from '../triage/context.ts';
import { type Failure, type TestRun, troubleIn } from './attempt.ts';
import { forkPointOf } from './fork-point.ts';
import { whyNoRun } from './obstacles.ts';

const MOST_SUSPECTS = 5;

export interface Unreproduced {
  why: 'passes' | 'not_run';
  run: TestRun;
  /** Why the run was refused, for strangers too. */
  obstacle: string;
}

async function suspectsOf(event: TestResultEvent, failureText: string, hub: Hub) {
  const { after, commits } = (await readContext(event, hub)).change;
  if (commits.length === 0) return { suspects: [] };
  const ranked = await unlessRefused(rankSuspects(hub, { failureText, after, last: commits.length }));
  const suspects = ranked?.slice(0, MOST_SUSPECTS) ?? [];
  if (event.from_fork) {
    const before = await forkPointOf(event, hub);
    return { suspects: before ? suspects : [], before, isFromFork: true };
  }
  return { suspects, before: after ?? (suspects[0] && `${suspects[0].commit}^`) };
}

/** A patch proves nothing unless the build's failure shows without it. */
export async function understand(
  event: TestResultEvent,
  hub: Hub,
): Promise<{ failure: Failure } | { unreproduced: Unreproduced }> {
  const unreproduced = (why: Unreproduced['why'], run: TestRun) => ({
    unreproduced: { why, run, obstacle: whyNoRun(event, hub) },
  });
  if (!event.refs.commit) return unreproduced('not_run', { refused: 'the build names no commit' });
  const status = await orRefusal(hub.call('git_status', {}));
  if ('refused' in status) return unreproduced('not_run', status);

  const { commit, branches } = status;
  const run = await orRefusal(hub.call('run_command', { rev: commit }));
  const reported = failedIn(event.tests);
  if ('refused' in run || NOT_STARTED.includes(run.exit_code ?? 0)) return unreproduced('not_run', run);
  // A build that got as far as its tests could be installed, so this failure is the sandbox's own.
  if (run.install_failed && reported.length > 0) return unreproduced('not_run', run);

  const failed = failedIn(run.tests);
  const same = sameAs(reported, failed);
  if (same.length === 0 && (run.exit_code === 0 || sameAs(reported, passedIn(run.tests)).length > 0))
    return unreproduced('passes', run);

  const history = await suspectsOf(event, troubleIn({ tests: event.tests }) || troubleIn(run), hub);
  return { failure: { commit, branches, run, targets: same.length > 0 ? same : failed, ...history } };
}
