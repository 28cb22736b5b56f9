import { outputEncodingOf, type Project } from '../../../../schemas/config/project.ts';
import { Refused } from '../../../../schemas/errors.ts';
import { type Event, statusOf } from '../../../../schemas/events.ts';
import type { Connection } from '../../../../schemas/ports/adapter.ts';
import type { ToolScope } from '../../../../schemas/ports/tools.ts';
import { tailOf } from '../../reports/log.ts';
import { completeWith } from '../complete.ts';
import { forgeConnection } from '../connection.ts';
import type { Forge } from '../forge.ts';
import { ifRefused } from '../rest.ts';
import type { Ci, CiRun, RunEvent } from './ci.ts';
import { testsOf } from './reports.ts';

const failedJobsOf = async (run: CiRun) => (await run.jobs()).filter(({ result }) => result === 'failed');

/** A run whose details we may not read is still worth its result. */
async function withDetails(event: RunEvent, run: CiRun, project: Project | undefined): Promise<Event> {
  const completed = (await run.complete().catch(ifRefused)) ?? event;
  if (completed.result === 'aborted') return completed;
  const reports = (await run.reports(outputEncodingOf(project)).catch(ifRefused)) ?? [];
  const jobs = completed.result === 'failed' && reports.length > 0 ? await run.jobs().catch(ifRefused) : [];
  // A matrix that fails fast cancels its other jobs, whose tests then never ran.
  const is_cut_short = jobs?.some(({ result }) => result === 'aborted') || undefined;
  return { ...completed, is_cut_short, tests: jobs && testsOf(reports, jobs) };
}

/** All that `forgeConnection` can do, and the forge's own CI. Each tool reaches only the run of its own event. */
export function forgeConnectionWithCi(forge: Forge, ci: Ci, name: string): Connection {
  const base = forgeConnection(forge, name);

  const isRun = (event: Event): event is RunEvent =>
    event.type === 'test_result' &&
    event.source.connection === name &&
    event.refs.repository !== undefined &&
    event.refs.build !== undefined;

  function ownRun({ event, project, signal }: ToolScope) {
    if (!isRun(event)) throw new Refused(`this event is not about a build of the connection "${name}"`);
    return { run: ci.run(event, project, signal), build: event.refs.build };
  }

  return {
    ...base,

    tools: {
      ...base.tools,

      async build_details(_args, scope) {
        const { run, build } = ownRun(scope);
        const jobs = await failedJobsOf(run);
        // A run lists no commits. The tests' history and the repository know what is new in it.
        return {
          changes: [],
          failed_children: jobs.map(({ name: job, url }) => ({ job, number: build.number, url })),
        };
      },

      async build_log({ child = 0 }, scope) {
        const { run } = ownRun(scope);
        const job = (await failedJobsOf(run))[child];
        if (!job) throw new Refused(`the build has no failed job at position ${child}`);
        return tailOf(await run.log(job), outputEncodingOf(scope.project));
      },

      async rerun_build(_args, scope) {
        const { run } = ownRun(scope);
        if (statusOf(scope.event) === 'passed') throw new Refused('the build has passed');
        if (await run.isOvertaken()) return { started: false };
        await run.rerun();
        return { started: true };
      },
    },

    async complete(event, project, signal) {
      if (!isRun(event)) return (await base.complete?.(event, project, signal)) ?? event;
      // It is a copy of one that was completed before.
      if (event.tests || event.refs.pull_request?.head_commit) return event;
      const detailed = await withDetails(event, ci.run(event, project, signal), project);
      return completeWith(forge.repository(event.refs.repository, signal), detailed);
    },

    async *missedBuilds(since, { repo }, signal) {
      if (repo?.forge !== name || !repo.name) return;
      try {
        yield* ci.finishedSince(repo.name, since, signal);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        yield { ignored: `the builds of ${repo.name} could not be caught up: ${error.message}` };
      }
    },
  };
}
