import { z } from 'zod';
import type { Ci, CiRun, Job, RunEvent } from '../kit/forge/ci/ci.ts';
import type { Download } from '../kit/forge/ci/download.ts';
import { Pull } from '../kit/forge/github-style/payloads.ts';
import { repositoryPath } from '../kit/forge/github-style/repository.ts';
import { all, type Rest } from '../kit/forge/rest.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { Artifact, reportsIn } from './artifacts.ts';
import type { Credential } from './credential.ts';
import { finishedRun, RESULTS, WorkflowRun } from './workflow-run.ts';

/** GitHub finds runs only by when they were made, and an attempt may end this much later. */
const LONGEST_RUN_MS = 24 * 3_600_000;

const Runs = z.object({ workflow_runs: z.array(WorkflowRun) }).transform((page) => page.workflow_runs);
const Artifacts = z.object({ artifacts: z.array(Artifact) }).transform((page) => page.artifacts);
const Jobs = z
  .object({
    jobs: z.array(
      z.object({
        id: z.int(),
        name: z.string(),
        html_url: z.string().nullish(),
        conclusion: z.string().nullish(),
      }),
    ),
  })
  .transform(({ jobs }) =>
    jobs.map(
      ({ id, name, html_url, conclusion }): Job => ({
        id,
        name,
        url: html_url ?? undefined,
        result: RESULTS.get(conclusion) ?? 'passed',
      }),
    ),
  );

function actionsRun(
  event: RunEvent,
  rest: Rest,
  download: (path: string) => Promise<AsyncIterable<Buffer>>,
): CiRun {
  const { refs } = event;
  const { attempt = 1, path } = refs.build;
  const ofAttempt = `/${path}/attempts/${attempt}`;

  return {
    /** Neither a fork's run nor its commit leads to its pull request. Only its branch does. */
    async complete() {
      if (!event.from_fork || refs.pull_request || !refs.branch?.match(/.:./)) return event;
      const pulls = await all(rest.list(Pull, '/pulls', { state: 'open', head: refs.branch }));
      const pull = pulls.find(({ head }) => head.sha === refs.commit) ?? pulls[0];
      return pull ? { ...event, refs: { ...refs, pull_request: { number: pull.number } } } : event;
    },

    jobs: () => all(rest.pages(Jobs, `${ofAttempt}/jobs`)),

    async reports(encoding) {
      const artifacts = await all(rest.pages(Artifacts, `/${path}/artifacts`));
      const own =
        attempt > 1 ? await rest.get(z.object({ run_started_at: SenderTime }), ofAttempt) : undefined;
      return reportsIn(
        artifacts,
        {
          encoding,
          hasFailed: event.result === 'failed',
          startedAt: own?.run_started_at,
          finishedAt: event.timestamp,
        },
        ({ id }) => download(`/actions/artifacts/${id}/zip`),
      );
    },

    log: ({ id }) => download(`/actions/jobs/${id}/logs`),

    isOvertaken: async () => (await rest.get(WorkflowRun, `/${path}`)).run_attempt > attempt,

    async rerun() {
      await rest.send({ method: 'POST', path: `/${path}/rerun-failed-jobs`, json: {} });
    },
  };
}

export function gitHubActions(credential: Credential, download: Download): Ci {
  const restOf = (repository: string, signal: AbortSignal) =>
    credential.restFor(repository).within({ path: repositoryPath(repository), signal });

  return {
    run(event, _project, signal) {
      const rest = restOf(event.refs.repository, signal);
      return actionsRun(event, rest, (path) => download(rest, path, signal));
    },

    async *finishedSince(repository, since, signal) {
      const created = `>=${new Date(since.getTime() - LONGEST_RUN_MS).toISOString().replace(/\.\d+/, '')}`;
      const query = { status: 'completed', created };
      const runs = await all(restOf(repository, signal).pages(Runs, '/actions/runs', query));
      for (const run of runs.reverse()) if (new Date(run.updated_at ?? 0) >= since) yield finishedRun(run);
    },
  };
}
