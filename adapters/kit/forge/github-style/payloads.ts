import { z } from 'zod';
import { CommitId } from '../../../../schemas/names.ts';
import { SenderTime } from '../../payload/time.ts';
import type { Comment, PullRequest, User, Visibility } from '../forge.ts';

export const Account = z
  .object({ login: z.string(), type: z.string().nullish() })
  .transform(({ login, type }): User => ({ login, isBot: type === 'Bot' }));

export const Repo = z.object({
  full_name: z.string(),
  private: z.boolean().nullish(),
  default_branch: z.string().nullish(),
});

export function visibilityOf(repo: { private?: boolean | null } | null | undefined): Visibility | undefined {
  if (typeof repo?.private !== 'boolean') return undefined;
  return repo.private ? 'private' : 'public';
}

const Side = z.object({ ref: z.string().optional(), sha: CommitId, repo: Repo.partial().nullish() });

export const Pull = z.object({
  number: z.int().positive(),
  title: z.string().default(''),
  body: z.string().nullish(),
  html_url: z.string().optional(),
  state: z.string().default('open'),
  draft: z.boolean().nullish(),
  updated_at: SenderTime,
  user: Account.nullish(),
  head: Side,
  base: Side.partial().optional(),
});

/** Gitea before 1.22 shows a draft only in its title. */
export const DRAFT_TITLE = /^(WIP:|\[WIP\])/i;

export function pullRequestOf(repository: string, pull: z.infer<typeof Pull>): PullRequest {
  const { head, base } = pull;
  return {
    repository,
    number: pull.number,
    title: pull.title,
    description: pull.body ?? '',
    url: pull.html_url,
    author: pull.user ?? undefined,
    isOpen: pull.state === 'open',
    isDraft: pull.draft ?? DRAFT_TITLE.test(pull.title),
    updatedAt: pull.updated_at,
    branch: head.ref,
    headCommit: head.sha,
    targetBranch: base?.ref,
    baseCommit: base?.sha,
    // A fork that was deleted leaves no repository at all.
    fromFork: head.repo?.full_name?.toLowerCase() !== (base?.repo?.full_name ?? repository).toLowerCase(),
    visibility: visibilityOf(base?.repo),
  };
}

/** A comment, a review or a note on a line. */
export const Text = z
  .object({
    id: z.number(),
    body: z.string().nullish(),
    html_url: z.string().optional(),
    user: Account.nullish(),
  })
  .transform(
    ({ id, body, html_url, user }): Comment => ({
      id: String(id),
      url: html_url,
      body: body ?? '',
      author: user?.login,
    }),
  );

export const Listed = z.object({
  full_name: z.string(),
  clone_url: z.string(),
  archived: z.boolean().optional(),
});

export async function* unarchived(repositories: AsyncIterable<z.infer<typeof Listed>>) {
  for await (const { full_name, clone_url, archived } of repositories)
    if (!archived) yield { name: full_name, url: clone_url };
}
