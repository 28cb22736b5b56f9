import { z } from 'zod';
import type { PullRequest, User, Visibility } from '../kit/forge/forge.ts';
import { SenderTime } from '../kit/payload/time.ts';

export const Account = z
  .object({ id: z.number().optional(), username: z.string(), bot: z.boolean().optional() })
  .transform(({ id, username, bot }): User & { id?: number } => ({ id, login: username, isBot: bot }));

/** An internal project counts as public, since anyone who can sign up may read it. */
export const HookProject = z
  .object({ path_with_namespace: z.string(), visibility_level: z.number().optional() })
  .transform((project): { repository: string; visibility: Visibility } => ({
    repository: project.path_with_namespace,
    visibility: project.visibility_level === 0 ? 'private' : 'public',
  }));

/** What webhooks and the API say alike of a merge request. */
export const MergeRequest = z.object({
  iid: z.int().positive(),
  title: z.string().default(''),
  description: z.string().nullish(),
  state: z.string().default('opened'),
  draft: z.boolean().optional(),
  work_in_progress: z.boolean().optional(),
  updated_at: SenderTime,
  source_branch: z.string().optional(),
  target_branch: z.string().optional(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number().nullish(),
});

export function pullRequestOf(
  repository: string,
  request: z.infer<typeof MergeRequest>,
  headCommit: string,
): PullRequest {
  const source = request.source_project_id;
  return {
    repository,
    number: request.iid,
    title: request.title,
    description: request.description ?? '',
    isOpen: request.state === 'opened' || request.state === 'reopened',
    isDraft: request.draft ?? request.work_in_progress ?? false,
    updatedAt: request.updated_at,
    branch: request.source_branch,
    headCommit,
    targetBranch: request.target_branch,
    fromFork: !source || source !== request.target_project_id,
  };
}
