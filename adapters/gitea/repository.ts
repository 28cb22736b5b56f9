import { z } from 'zod';
import { Refused } from '../../schemas/errors.ts';
import type { Proposal, Repository, Review } from '../kit/forge/forge.ts';
import { DRAFT_TITLE, Text } from '../kit/forge/github-style/payloads.ts';
import { GitHubStyleRepository } from '../kit/forge/github-style/repository.ts';
import { first, wasAnswered } from '../kit/forge/rest.ts';

const NEEDS_ADMIN = "Gitea tells who may push only to a repository's administrators";

const Contents = z.object({ empty: z.boolean() });
const CLOSED_RECALLED = 30;

const Closed = z.object({ number: z.int(), merged: z.boolean(), merge_commit_sha: z.string().nullish() });
const Rights = z.object({ permissions: z.object({ admin: z.boolean() }) });

export class GiteaRepository extends GitHubStyleRepository implements Repository {
  async permissions() {
    const { permissions } = await this.rest.get(Rights, '');
    if (permissions.admin) return { ok: true, detail: "the token's user administers it" };
    return {
      ok: true,
      detail: `it can be read. ${NEEDS_ADMIN}, so make the token's user one if /signalbox commands are wanted.`,
    };
  }

  override mayPush(user: string) {
    return super.mayPush(user).catch((error: unknown) => {
      throw wasAnswered(error, 403)
        ? new Refused(`${NEEDS_ADMIN}; make the token's user one of ${this.name}`)
        : error;
    });
  }

  async *openPullRequests() {
    try {
      yield* this.rest.list(this.pull, '/pulls', { state: 'open', sort: 'recentupdate' });
    } catch (error) {
      // Gitea answers 404 until a repository has its first commit.
      if (!wasAnswered(error, 404) || !(await this.rest.get(Contents, '')).empty) throw error;
    }
  }

  /** Gitea can only look up the pull request that merged a commit, so this finds a commit at a head alone. */
  async *pullRequestsWith(commit: string) {
    for await (const pull of this.openPullRequests()) if (pull.headCommit.startsWith(commit)) yield pull;
  }

  /** Only its title makes a draft. */
  /** Gitea's own look-up finds a pull request by its merge commit alone. */
  async mergedPullRequest(commit: string) {
    let seen = 0;
    for await (const pull of this.rest.list(Closed, '/pulls', { state: 'closed', sort: 'recentupdate' })) {
      if (seen++ === CLOSED_RECALLED) break;
      if (!pull.merged) continue;
      if (pull.merge_commit_sha === commit || (await first(this.commits(pull.number), (id) => id === commit)))
        return pull.number;
    }
    return undefined;
  }

  override propose({ draft, title, ...proposal }: Proposal) {
    const marked = draft && !DRAFT_TITLE.test(title) ? `WIP: ${title}` : title;
    return this.rest.post(this.pull, '/pulls', { ...proposal, title: marked });
  }

  async *changedFiles(number: number) {
    const { text } = await this.rest.send({ path: `/pulls/${number}.diff` });
    const { parsePatch } = await import('diff');
    for (const patch of text.split(/(?<=\n)(?=diff --git )/)) {
      const [header = ''] = patch.split('\n@@', 1);
      const path = parsePatch(header)[0]?.newFileName?.replace(/^b\//, '');
      if (path) yield { path, oldPath: path, patch };
    }
  }

  /** A review that failed halfway leaves its first notes pending, and Gitea publishes them with the next. */
  async *reviewTexts(number: number) {
    const path = `/pulls/${number}/reviews`;
    for await (const review of this.rest.list(z.looseObject({ id: z.int(), state: z.string() }), path)) {
      if (review.state === 'PENDING') yield* this.rest.list(Text, `${path}/${review.id}/comments`);
      else yield Text.parse(review);
    }
  }

  addReview(number: number, review: Review) {
    const comments = review.notes.map(({ anchor, body }) => ({
      path: anchor.path,
      body,
      new_position: anchor.endLine,
    }));
    return this.postReview(number, review.commit, review.body, comments);
  }
}
