import { z } from 'zod';
import { Refused } from '../../../../schemas/errors.ts';
import type { ShownStatus } from '../../../../schemas/ports/reply.ts';
import type { Proposal } from '../forge.ts';
import type { Rest } from '../rest.ts';
import { Pull, pullRequestOf, Repo, Text, visibilityOf } from './payloads.ts';

const MAY_PUSH = new Set(['write', 'maintain', 'admin', 'owner']);

export function repositoryPath(name: string): string {
  if (!/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/.test(name))
    throw new Refused(`"${name}" is not a repository's name, which is written as owner/name`);
  return `/repos/${name}`;
}

/** The part of GitHub's API that Gitea has too. */
export class GitHubStyleRepository {
  constructor(
    protected readonly name: string,
    protected readonly rest: Rest,
  ) {}

  protected readonly pull = Pull.transform((pull) => pullRequestOf(this.name, pull));

  async describe() {
    const repo = await this.rest.get(Repo, '');
    return {
      name: repo.full_name,
      visibility: visibilityOf(repo),
      defaultBranch: repo.default_branch ?? undefined,
    };
  }

  async mayPush(user: string) {
    const path = `/collaborators/${encodeURIComponent(user)}/permission`;
    const { permission } = await this.rest.get(z.object({ permission: z.string() }), path);
    return MAY_PUSH.has(permission);
  }

  pullRequest(number: number) {
    return this.rest.get(this.pull, `/pulls/${number}`);
  }

  commits(number: number) {
    const Commit = z.object({ sha: z.string() }).transform(({ sha }) => sha);
    return this.rest.list(Commit, `/pulls/${number}/commits`);
  }

  propose(proposal: Proposal) {
    return this.rest.post(this.pull, '/pulls', proposal);
  }

  async setStatus(commit: string, { name, state, description, url }: ShownStatus) {
    const json = { context: name, state, description, target_url: url };
    await this.rest.send({ method: 'POST', path: `/statuses/${commit}`, json });
  }

  comments(number: number) {
    return this.rest.list(Text, `/issues/${number}/comments`);
  }

  addComment(number: number, body: string) {
    return this.rest.post(Text, `/issues/${number}/comments`, { body });
  }

  async editComment(_number: number, id: string, body: string) {
    await this.rest.send({ method: 'PATCH', path: `/issues/comments/${id}`, json: { body } });
  }

  async removeComment(_number: number, id: string) {
    await this.rest.send({ method: 'DELETE', path: `/issues/comments/${id}` });
  }

  protected async postReview(number: number, commit_id: string, body: string, comments: object[]) {
    // Without an event, the review would stay pending and unseen.
    const json = { event: 'COMMENT', commit_id, body, comments };
    await this.rest.send({ method: 'POST', path: `/pulls/${number}/reviews`, json });
  }
}
