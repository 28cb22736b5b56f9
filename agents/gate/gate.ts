import type { TestResultEvent } from '../../schemas/events.ts';
import type { Finding, ReportInput } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import { readContext } from '../triage/context.ts';
import { readLogs } from '../triage/log-cause.ts';
import { readBase } from '../triage/past.ts';
import { beyondTests, type Logs } from './beyond-tests.ts';
import { decide, failedTestsOf } from './decide.ts';
import { judgeTests } from './excuses.ts';
import { reportOn } from './report.ts';
import { isWorthRerun } from './rerun.ts';

interface Examination extends Logs {
  findings: Finding[];
  isRerun?: boolean;
}

async function examine(event: TestResultEvent, mayRerun: boolean, hub: Hub): Promise<Examination> {
  const own = { logs: [event.log ?? ''], children: 0 };
  if (event.result === 'aborted' || (event.result === 'passed' && !event.tests?.failures.length))
    return { ...own, findings: [] };
  const context = await readContext(event, hub);
  const findings = await judgeTests(context, hub);
  // While the build runs, the CI system's log is of all its parts, and not yet whole.
  if (event.series?.part !== undefined) return { ...own, findings };
  const logs = (await readLogs(context, hub)).map(({ text }) => text);
  const wantsRerun = mayRerun && event.result === 'failed' && (await isWorthRerun(findings, context, hub));
  const isRerun = wantsRerun && (await tryCall(hub, 'rerun_once', {}))?.started;
  return { findings, isRerun, logs, children: context.details?.failed_children.length ?? 0 };
}

/** A report's findings are about its own event. Its title and status are about the whole commit. */
export async function gate(event: TestResultEvent, hub: Hub): Promise<ReportInput> {
  if (!event.refs.commit) return { title: 'The build names no commit', verdict: 'unknown', silent: true };

  // The first call journals what the forge added to the event, which `commit_builds` must find there.
  const { allows_reruns = false } = await hub.call('project', {});
  const { findings, isRerun = false, ...logs } = await examine(event, allows_reruns, hub);
  const commit = await hub.call('commit_builds', { base: await readBase(event, hub) });

  for (const build of commit.builds) {
    const own = build.results.find(({ trace_id }) => trace_id === event.trace_id);
    if (!own) continue;
    own.findings = findings;
    findings.push(...(await beyondTests(event, logs, failedTestsOf(build))));
  }
  return reportOn(decide(commit), findings, isRerun);
}
