import { posix } from 'node:path';
import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import type { Translation } from '../../schemas/ports/receive.ts';
import { oneLine } from '../../text/wording.ts';
import { type Result, testResultOf } from '../kit/forge/ci/ci.ts';
import { Account, Repo, visibilityOf } from '../kit/forge/github-style/payloads.ts';
import { orderOf } from '../kit/payload/attempt.ts';
import { readAs } from '../kit/payload/json.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { webUrl } from '../kit/payload/url.ts';

/** Of runs and of jobs. With any other conclusion, nothing was built. */
export const RESULTS = new Map<unknown, Result>([
  ['success', 'passed'],
  ['failure', 'failed'],
  ['timed_out', 'failed'],
  ['startup_failure', 'failed'],
  ['cancelled', 'aborted'],
]);

/** A run that a comment or another run started names the default branch, whatever code it checked out. */
const BUILDS_ITS_COMMIT =
  /^(?:push|pull_request(?:_target)?|merge_group|schedule|release|(?:workflow|repository)_dispatch)$/;

const Identified = Repo.extend({ id: z.number().optional() });

export const WorkflowRun = z.object({
  id: z.int().positive(),
  path: z.string().nullish(),
  workflow_id: z.int(),
  event: z.string(),
  conclusion: z.string().nullish(),
  run_number: z.int().nonnegative(),
  run_attempt: z.int().positive().default(1),
  html_url: z.string().nullish(),
  updated_at: SenderTime,
  triggering_actor: Account.nullish(),
  head_sha: CommitId,
  head_branch: z.string().nullish(),
  head_repository: Repo.nullish(),
  repository: Identified,
  pull_requests: z
    .array(
      z
        .object({ number: z.int().positive(), base: z.object({ repo: z.object({ id: z.number() }) }) })
        .nullable(),
    )
    .nullish(),
});
type WorkflowRun = z.infer<typeof WorkflowRun>;

/** The list holds every open pull request from the branch, also those to other repositories. A fork's is empty. */
function pullRequestOf({ event, pull_requests, repository }: WorkflowRun) {
  const pull = pull_requests?.find((each) => each?.base.repo.id === repository.id);
  return pull && event.startsWith('pull_request') ? { number: pull.number } : undefined;
}

export function finishedRun(run: WorkflowRun): Translation {
  const { event, run_number: number, run_attempt: attempt, head_branch, head_repository } = run;
  const result = RESULTS.get(run.conclusion);
  if (!result)
    return { ignored: `the run's conclusion is ${oneLine(run.conclusion ?? 'not known yet', 40)}` };
  if (!BUILDS_ITS_COMMIT.test(event))
    return { ignored: `a run that ${oneLine(event, 40)} started does not say which code it built` };

  const repository = run.repository.full_name;
  // A fork that was deleted leaves no repository at all.
  const fromFork = head_repository?.full_name.toLowerCase() !== repository.toLowerCase();
  // As GitHub writes it, so that a fork's `main` is never taken for ours.
  const owner = fromFork ? `${head_repository?.full_name.split('/')[0] ?? ''}:` : '';
  // A push builds the commit and a pull request its merge, so one workflow's two runs are not of the same code.
  const workflow = run.path ? posix.basename(run.path.replace(/@.*/, '')) : run.workflow_id;
  const job = `${repository}/${workflow}/${event}`;
  return testResultOf('github', {
    result,
    refs: {
      repository,
      commit: run.head_sha,
      branch: owner + (head_branch ?? '') || undefined,
      pull_request: pullRequestOf(run),
      build: { job, number, attempt, path: `actions/runs/${run.id}`, url: webUrl(run.html_url)?.href },
    },
    series: { key: job, order: orderOf({ job, number, attempt }) },
    attempt,
    finishedAt: run.updated_at,
    user: run.triggering_actor?.login,
    fromFork,
    visibility: visibilityOf(run.repository),
  });
}

export function translateWorkflowRun(json: unknown): Translation {
  const what = 'a workflow run event';
  if (readAs(z.object({ action: z.string() }), json, what).action !== 'completed')
    return { ignored: 'the run has not finished' };
  const sent = readAs(
    z.object({ workflow_run: WorkflowRun.partial({ repository: true }), repository: Identified }),
    json,
    what,
  );
  return finishedRun({ ...sent.workflow_run, repository: sent.repository });
}
