import { z } from 'zod';
import { messageOf, Unavailable } from '../../schemas/errors.ts';
import type { ShownStatus } from '../../schemas/ports/reply.ts';
import type { Proposal, PullRequest, Repository, Review } from '../kit/forge/forge.ts';
import { all, first, ifMissing, ifRefused, type Rest } from '../kit/forge/rest.ts';
import { Deployed, Diff, Environment, Note, Project, Request } from './answers.ts';
import { Account, pullRequestOf } from './payloads.ts';

const REPORTER = 20;
const DEVELOPER = 30;
/** Some versions, such as 17.9, answer 500 to more. */
const DIFFS_PER_PAGE = 30;
/** Stands for the head of a merge request that has no commits. */
const NO_COMMIT = '0'.repeat(40);

export class GitLabRepository implements Repository {
  readonly #project: Rest;
  readonly #tiers = new Map<number, string | null | undefined>();

  constructor(
    private readonly name: string,
    private readonly api: Rest,
  ) {
    this.#project = api.within({ path: `/projects/${encodeURIComponent(name)}` });
  }

  readonly #pull = Request.transform(
    (request): PullRequest => ({
      ...pullRequestOf(this.name, request, request.sha ?? request.diff_refs?.head_sha ?? NO_COMMIT),
      url: request.web_url,
      author: request.author ?? undefined,
      baseCommit: request.diff_refs?.start_sha ?? undefined,
    }),
  );

  async describe() {
    const project = await this.#project.get(Project, '');
    return {
      name: project.path_with_namespace,
      visibility: project.visibility === 'private' ? ('private' as const) : ('public' as const),
      defaultBranch: project.default_branch ?? undefined,
    };
  }

  async permissions() {
    const Token = z.object({ scopes: z.array(z.string()) });
    const token = await this.api.get(Token, '/personal_access_tokens/self').catch(ifRefused);
    if (token && !token.scopes.includes('api'))
      return { ok: false, detail: 'the token cannot comment. Give it the scope "api".' };

    const { permissions } = await this.#project.get(Project, '');
    const levels = Object.values(permissions ?? {}).flatMap((access) => access?.access_level ?? []);
    if (levels.length > 0 && Math.max(...levels) < REPORTER)
      return {
        ok: false,
        detail: "the token's user is only a guest. Give it the role Reporter or Developer.",
      };
    return { ok: true, detail: 'the token may read it and comment' };
  }

  async mayPush(username: string) {
    const [user] = await this.api.get(z.array(Account), '/users', { username });
    if (!user) return false;
    const member = await this.#project.get(z.object({ access_level: z.number() }), `/members/all/${user.id}`);
    return member.access_level >= DEVELOPER;
  }

  pullRequest(number: number) {
    return this.#project.get(this.#pull, `/merge_requests/${number}`);
  }

  openPullRequests() {
    return this.#project.list(this.#pull, '/merge_requests', {
      state: 'opened',
      order_by: 'updated_at',
      sort: 'desc',
    });
  }

  async *pullRequestsWith(commit: string) {
    // A list leaves out the base commit.
    for await (const { number, isOpen } of this.#project.list(
      this.#pull,
      `/repository/commits/${commit}/merge_requests`,
    ))
      if (isOpen) yield await this.pullRequest(number);
  }

  async mergedPullRequest(commit: string) {
    const requests = this.#project.list(Request, `/repository/commits/${commit}/merge_requests`);
    return (await first(requests, ({ state }) => state === 'merged'))?.iid;
  }

  commits(number: number) {
    const Commit = z.object({ id: z.string() }).transform(({ id }) => id);
    return this.#project.list(Commit, `/merge_requests/${number}/commits`);
  }

  propose({ head, base, title, body, draft }: Proposal) {
    return this.#project.post(this.#pull, '/merge_requests', {
      source_branch: head,
      target_branch: base,
      title: draft ? `Draft: ${title}` : title,
      description: body,
    });
  }

  async *deployments(since: Date) {
    const query = { status: 'success', updated_after: since.toISOString(), order_by: 'updated_at' };
    for await (const { id, environment, sha, ref, updated_at, user } of this.#project.list(
      Deployed,
      '/deployments',
      query,
    ))
      yield {
        repository: this.name,
        id,
        environment: environment.name,
        isProduction: (await this.#tierOf(environment.id)) === 'production',
        commit: sha,
        ref,
        finishedAt: updated_at,
        user: user?.login,
      };
  }

  /** A list of deployments leaves it out. */
  async #tierOf(environment: number) {
    if (!this.#tiers.has(environment)) {
      const found = await this.#project.get(Environment, `/environments/${environment}`).catch(ifRefused);
      this.#tiers.set(environment, found?.tier);
    }
    return this.#tiers.get(environment);
  }

  comments(number: number) {
    // Oldest first, so that a new note does not shift the pages.
    return this.#project.list(Note, `/merge_requests/${number}/notes`, {
      order_by: 'created_at',
      sort: 'asc',
    });
  }

  async setStatus(commit: string, { name, state, description, url }: ShownStatus) {
    const json = { name, state: state === 'failure' ? 'failed' : state, description, target_url: url };
    await this.#project
      .send({ method: 'POST', path: `/statuses/${commit}`, json })
      .catch((error: unknown) => {
        // GitLab refuses to make a status pending that already is.
        if (!messageOf(error).includes('via :enqueue from :pending')) throw error;
      });
  }

  addComment(number: number, body: string) {
    return this.#project.post(Note, `/merge_requests/${number}/notes`, { body });
  }

  async editComment(number: number, id: string, body: string) {
    await this.#project.send({
      method: 'PUT',
      path: `/merge_requests/${number}/notes/${id}`,
      json: { body },
    });
  }

  async removeComment(number: number, id: string) {
    await this.#project.send({ method: 'DELETE', path: `/merge_requests/${number}/notes/${id}` });
  }

  async *changedFiles(number: number) {
    const path = `/merge_requests/${number}`;
    const diffs = await all(this.#project.list(Diff, `${path}/diffs`, { per_page: DIFFS_PER_PAGE })).catch(
      ifMissing,
    );
    // Before 15.7 there was only `changes`.
    yield* diffs ??
      (await this.#project.get(z.object({ changes: z.array(Diff) }), `${path}/changes`)).changes;
  }

  reviewTexts(number: number) {
    return this.comments(number);
  }

  /** GitLab has no review to hold notes, so each is a discussion of its own. */
  async addReview(number: number, { commit, notes }: Review) {
    const path = `/merge_requests/${number}`;
    const { diff_refs } = await this.#project.get(Request, path);
    if (diff_refs?.head_sha !== commit)
      throw new Unavailable("GitLab has not yet worked out the merge request's diff");
    for (const { anchor, body } of notes) {
      const position = {
        position_type: 'text',
        ...diff_refs,
        new_path: anchor.path,
        new_line: anchor.line,
        old_path: anchor.oldPath,
        old_line: anchor.oldLine,
      };
      await this.#project.send({ method: 'POST', path: `${path}/discussions`, json: { body, position } });
    }
  }
}
