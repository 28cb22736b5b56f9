import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import { type Ci, type CiRun, type Job, type Result, type RunEvent, titleOf } from '../kit/forge/ci/ci.ts';
import type { Download } from '../kit/forge/ci/download.ts';
import { all, ifMissing, type Rest } from '../kit/forge/rest.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { Account } from './payloads.ts';
import { finishedPipeline, Pipeline, RESULTS } from './pipeline-event.ts';
import { isSuiteOf, PipelineReport } from './pipeline-report.ts';
import { GitLabRepository } from './repository.ts';

/** GitLab nests child pipelines this deep. */
const MOST_GENERATIONS = 2;
const MERGE_REQUEST_REF = /^refs\/merge-requests\/(\d+)\/(head|merge|train)$/;

const Detailed = Pipeline.extend({
  web_url: z.string().nullish(),
  user: Account.nullish(),
  yaml_errors: z.string().nullish(),
});

const Located = z.object({ id: z.int(), project_id: z.int().optional() });

/** A job, or a bridge, which is a job that starts another pipeline. */
const Entry = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  web_url: z.string().optional(),
  created_at: SenderTime,
  pipeline: Located.optional(),
  downstream_pipeline: Located.nullish(),
});
type Entry = z.infer<typeof Entry>;

const jobOf = ({ id, name, web_url, status, allow_failure }: Entry): Job => ({
  id,
  name,
  url: web_url,
  result: allow_failure ? 'passed' : (RESULTS.get(status) ?? 'passed'),
});

/** Another system's commit status, or our own, joins the pipeline and fails it. The jobs say how the build went. */
function resultOf(stated: Result, jobs: Job[]): Result {
  if (stated === 'aborted' || jobs.length === 0) return stated;
  if (jobs.some(({ result }) => result === 'failed')) return 'failed';
  return jobs.some(({ result }) => result === 'aborted') ? 'aborted' : 'passed';
}

class PipelineRun implements CiRun {
  readonly #path: string;
  #own: ReturnType<PipelineRun['entriesOf']> | undefined;

  constructor(
    private readonly event: RunEvent,
    private readonly project: Rest,
    private readonly download: (path: string) => Promise<AsyncIterable<Buffer>>,
    /** Its test jobs may fail only so that the gate decides in GitLab's place. */
    private readonly isGated: boolean,
  ) {
    this.#path = `/${event.refs.build.path}`;
  }

  async complete() {
    const { event } = this;
    const pipeline = await this.project.get(Detailed, this.#path);
    const result = resultOf(event.result, await this.jobs());
    const build = { ...event.refs.build, attempt: 1 + (await this.#entries()).retries };
    const head = await this.#headOf(pipeline);
    return {
      ...event,
      result,
      title: titleOf(build, result),
      refs: { ...event.refs, build, commit: head ?? event.refs.commit },
      merge_commit: head && pipeline.sha,
      log: pipeline.yaml_errors ?? undefined,
    };
  }

  async jobs() {
    return this.#withChildren((await this.#entries()).latest, MOST_GENERATIONS);
  }

  async reports() {
    const { latest, isOvertaken } = await this.#entries();
    // GitLab has only the report of the newest attempt.
    if (isOvertaken) return [];
    const reports = await this.project.get(PipelineReport, `${this.#path}/test_report`);
    const mayFail = (suite: string) => {
      const jobs = latest.filter(({ name }) => isSuiteOf(suite, name));
      return jobs.length > 0 && jobs.every(({ allow_failure }) => allow_failure);
    };
    return reports.filter(({ name }) => !mayFail(name));
  }

  log({ id }: Job) {
    return this.download(`/jobs/${id}/trace`);
  }

  async isOvertaken() {
    return (await this.#entries()).isOvertaken;
  }

  async rerun() {
    await this.project.send({ method: 'POST', path: `${this.#path}/retry` });
  }

  /** A pipeline for merged results builds a commit that is in no branch, with the merge request's head as its second parent. */
  async #headOf({ ref, sha }: z.infer<typeof Pipeline>): Promise<string | undefined> {
    const kind = MERGE_REQUEST_REF.exec(ref)?.[2];
    if (!kind || kind === 'head') return undefined;
    const Commit = z.object({ parent_ids: z.array(CommitId) });
    return (await this.project.get(Commit, `/repository/commits/${sha}`).catch(ifMissing))?.parent_ids[1];
  }

  #entries() {
    this.#own ??= this.entriesOf(this.#path);
    return this.#own;
  }

  /** The jobs as they were when the attempt finished. A retry adds a job of the same name. */
  private async entriesOf(path: string) {
    const jobs = await all(this.project.list(Entry, `${path}/jobs`, { include_retried: true }));
    const bridges = (await all(this.project.list(Entry, `${path}/bridges`)).catch(ifMissing)) ?? [];
    if (this.isGated) for (const job of jobs) job.allow_failure = false;
    const end = Date.parse(this.event.timestamp) + 1000;
    const then = [...jobs, ...bridges].filter(
      ({ created_at }) => !created_at || Date.parse(created_at) < end,
    );
    const latest = [...new Map(then.sort((a, b) => a.id - b.id).map((job) => [job.name, job])).values()];
    return {
      latest,
      retries: then.length - latest.length,
      isOvertaken: then.length < jobs.length + bridges.length,
    };
  }

  /** A bridge has no log, so the jobs of its child stand for one that failed. Another project is not ours to read. */
  async #withChildren(entries: Entry[], generations: number): Promise<Job[]> {
    const jobs: Job[] = [];
    for (const entry of entries) {
      const { pipeline, downstream_pipeline: child } = entry;
      const job = jobOf(entry);
      const isOpened =
        job.result === 'failed' && generations > 0 && child && child.project_id === pipeline?.project_id;
      const inner = isOpened
        ? await this.#withChildren((await this.entriesOf(`/pipelines/${child.id}`)).latest, generations - 1)
        : [];
      if (inner.some(({ result }) => result === 'failed'))
        jobs.push(...inner.map((each) => ({ ...each, name: `${job.name} / ${each.name}` })));
      else jobs.push(job);
    }
    return jobs;
  }
}

export function gitLabCi(api: Rest, download: Download): Ci {
  const projectOf = (name: string, signal: AbortSignal) =>
    api.within({ path: `/projects/${encodeURIComponent(name)}`, signal });

  return {
    run(event, settings, signal) {
      const project = projectOf(event.refs.repository, signal);
      return new PipelineRun(event, project, (path) => download(project, path, signal), !!settings?.gate);
    },

    async *finishedSince(name, since, signal) {
      const project = projectOf(name, signal);
      const query = {
        scope: 'finished',
        updated_after: since.toISOString(),
        order_by: 'updated_at',
        sort: 'asc',
      };
      const listed = await all(project.list(Located, '/pipelines', query));
      if (listed.length === 0) return;
      const { name: repository, visibility } = await new GitLabRepository(
        name,
        api.within({ signal }),
      ).describe();
      for (const { id } of listed) {
        // The list does not say when a pipeline finished.
        const pipeline = await project.get(Detailed, `/pipelines/${id}`).catch(ifMissing);
        if (!pipeline?.finished_at || new Date(pipeline.finished_at) < since) continue;
        const mergeRequest = Number(MERGE_REQUEST_REF.exec(pipeline.ref)?.[1]) || undefined;
        yield finishedPipeline(pipeline, {
          repository,
          visibility,
          url: pipeline.web_url,
          user: pipeline.user?.login,
          mergeRequest,
          branch: mergeRequest ? undefined : pipeline.ref,
          // The merge request tells, when the event is completed. Until then it counts as a stranger's.
          fromFork: mergeRequest !== undefined,
        });
      }
    },
  };
}
