import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import type { Translation } from '../../schemas/ports/receive.ts';
import { oneLine } from '../../text/wording.ts';
import { type Result, testResultOf } from '../kit/forge/ci/ci.ts';
import type { Visibility } from '../kit/forge/forge.ts';
import { readAs } from '../kit/payload/json.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { webUrl } from '../kit/payload/url.ts';
import { Account, HookProject } from './payloads.ts';

/** Of pipelines and of jobs. */
export const RESULTS = new Map<unknown, Result>([
  ['success', 'passed'],
  ['failed', 'failed'],
  ['canceled', 'aborted'],
]);

const NO_BUILDS = new Map([
  ['external', 'the pipeline only holds the commit statuses of other systems'],
  ['parent_pipeline', 'a child pipeline is reported with its parent'],
]);

/** A merge request shows the newest of these as its pipeline, and often moves from one kind to another. */
const OF_A_CHANGE = /^(?:push|merge_request_event|web)$/;

/** More than any time in seconds. */
const ALL_SECONDS = 1e10;

/** What webhooks and the API say alike of a pipeline. */
export const Pipeline = z.object({
  id: z.int().positive(),
  iid: z.int().positive().nullish(),
  status: z.string(),
  source: z.string().nullish(),
  sha: CommitId,
  ref: z.string(),
  tag: z.boolean().nullish(),
  finished_at: SenderTime,
});

interface Surroundings {
  repository: string;
  visibility: Visibility | undefined;
  url: string | null | undefined;
  user: string | undefined;
  mergeRequest: number | undefined;
  branch: string | undefined;
  fromFork: boolean;
}

export function finishedPipeline(pipeline: z.infer<typeof Pipeline>, around: Surroundings): Translation {
  const { id, iid, status, finished_at } = pipeline;
  const { repository, mergeRequest, branch } = around;
  const source = pipeline.source ?? 'push';
  const result = RESULTS.get(status);
  if (!result) return { ignored: `the pipeline's status is ${oneLine(status, 40)}` };
  const ignored = NO_BUILDS.get(source);
  if (ignored) return { ignored };

  const number = iid ?? id;
  const job = `${repository}/${source}`;
  // A pipeline that is retried finishes again. The webhook has that time in whole seconds.
  const seconds = finished_at ? Math.floor(Date.parse(finished_at) / 1000) : 0;
  return testResultOf('gitlab', {
    ...around,
    result,
    refs: {
      repository,
      commit: pipeline.sha,
      branch: pipeline.tag ? `refs/tags/${pipeline.ref}` : branch,
      pull_request: mergeRequest ? { number: mergeRequest } : undefined,
      build: { job, number, path: `pipelines/${id}`, url: webUrl(around.url)?.href },
    },
    series: { key: OF_A_CHANGE.test(source) ? repository : job, order: number + seconds / ALL_SECONDS },
    finishedAt: finished_at,
    attempt: seconds,
  });
}

const PipelineEvent = z.object({
  project: z.intersection(
    HookProject,
    z.object({ id: z.number().optional(), web_url: z.string().optional() }),
  ),
  user: Account.nullish(),
  object_attributes: Pipeline.extend({ url: z.string().nullish() }),
  merge_request: z
    .object({
      iid: z.int().positive(),
      source_branch: z.string(),
      source_project_id: z.number().nullish(),
      target_project_id: z.number(),
    })
    .nullish(),
});

export function translatePipeline(json: unknown): Translation {
  const sent = readAs(PipelineEvent, json, 'a pipeline event');
  const { project, merge_request: request, object_attributes: pipeline } = sent;
  // A fork runs the pipelines of its merge requests itself, and their numbers are those of another project.
  const own =
    request && request.target_project_id === (project.id ?? request.target_project_id) ? request : undefined;
  return finishedPipeline(pipeline, {
    repository: project.repository,
    visibility: project.visibility,
    url: pipeline.url ?? (project.web_url && `${project.web_url}/-/pipelines/${pipeline.id}`),
    user: sent.user?.login,
    mergeRequest: own?.iid,
    branch: request?.source_branch ?? pipeline.ref,
    fromFork: own !== undefined && own.source_project_id !== own.target_project_id,
  });
}
