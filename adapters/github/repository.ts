import { z } from 'zod';
import type { ChangedFile, Repository, Review } from '../kit/forge/forge.ts';
import { Text } from '../kit/forge/github-style/payloads.ts';
import { GitHubStyleRepository, repositoryPath } from '../kit/forge/github-style/repository.ts';
import { all, first, ifMissing } from '../kit/forge/rest.ts';
import type { Credential } from './credential.ts';
import { deploymentsSince } from './deployments.ts';

const File = z
  .object({ filename: z.string(), previous_filename: z.string().optional(), patch: z.string().default('') })
  .transform(
    ({ filename, previous_filename = filename, patch }): ChangedFile => ({
      path: filename,
      oldPath: previous_filename,
      patch,
    }),
  );

export class GitHubRepository extends GitHubStyleRepository implements Repository {
  constructor(
    name: string,
    private readonly credential: Credential,
    signal: AbortSignal | undefined,
  ) {
    super(name, credential.restFor(name).within({ path: repositoryPath(name), signal }));
  }

  permissions() {
    return this.credential.permissions(this.name);
  }

  openPullRequests() {
    return this.rest.list(this.pull, '/pulls', { state: 'open', sort: 'updated', direction: 'desc' });
  }

  pullRequestsWith(commit: string) {
    return this.rest.list(this.pull, `/commits/${commit}/pulls`);
  }

  async mergedPullRequest(commit: string) {
    const Merged = z.object({ number: z.int(), merged_at: z.string().nullish() });
    const pulls = this.rest.list(Merged, `/commits/${commit}/pulls`);
    return (await first(pulls, ({ merged_at }) => !!merged_at))?.number;
  }

  deployments(since: Date) {
    return deploymentsSince(this.rest, this.name, since);
  }

  changedFiles(number: number) {
    return this.rest.list(File, `/pulls/${number}/files`);
  }

  /** A maintainer can delete a note, or rewrite a review's text. Either one is enough to remember a finding by. */
  async *reviewTexts(number: number) {
    for (const list of ['reviews', 'comments'])
      yield* (await all(this.rest.list(Text, `/pulls/${number}/${list}`)).catch(ifMissing)) ?? [];
  }

  addReview(number: number, review: Review) {
    const comments = review.notes.map(({ anchor: { path, line, endLine }, body }) => ({
      path,
      body,
      line: endLine,
      side: 'RIGHT',
      ...(endLine > line && { start_line: line, start_side: 'RIGHT' }),
    }));
    return this.postReview(number, review.commit, review.body, comments);
  }
}
