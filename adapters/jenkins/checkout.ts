import { z } from 'zod';
import { isRepositoryOf } from '../../schemas/config/matching.ts';
import type { Project } from '../../schemas/config/project.ts';
import type { BuildRef, References } from '../../schemas/events.ts';
import type { Labels } from '../../schemas/names.ts';
import { webUrl } from '../kit/payload/url.ts';
import { type JenkinsApi, listOf, Text } from './api.ts';
import { givenFields } from './fields.ts';
import { jobOf, leafOf, pathOf } from './jobs.ts';
import { branchIn, commitIn, headIn, pullRequestNumbered, pullRequestOf, withoutLogin } from './revision.ts';

/** A multibranch build's. A pull request's own commit is `pullHash` on GitHub, and `origin` on GitLab and Gitea. */
const Revision = z
  .object({ hash: Text, pullHash: Text, origin: z.object({ hash: Text }).nullish() })
  .transform(({ hash, pullHash, origin }) => ({ hash, head: pullHash ?? origin?.hash }));

const BUILD = {
  tree: 'url,actions[parameters[name,value],remoteUrls,lastBuiltRevision[SHA1,branch[name]],revision[hash,pullHash,origin[hash]],causes[data[mergeRequestIid,lastCommit]]]',
  answer: z.object({
    url: Text,
    actions: listOf(
      z.object({
        parameters: listOf(z.object({ name: z.string(), value: z.unknown() })),
        remoteUrls: listOf(z.string()),
        lastBuiltRevision: z.object({ SHA1: Text, branch: listOf(z.object({ name: Text })) }).nullish(),
        revision: Revision.optional().catch(undefined),
        causes: listOf(z.object({ data: z.object({ mergeRequestIid: z.int(), lastCommit: Text }) })),
      }),
    ),
  }),
};
type Action = z.output<typeof BUILD.answer>['actions'][number];

const JOB_LINKS = {
  tree: 'actions[objectUrl]',
  answer: z.object({ actions: listOf(z.object({ objectUrl: z.string() })) }),
};

/** A build may check out several repositories, and the first is often a shared library. */
function checkoutsIn(actions: Action[], project: Project | undefined) {
  const all = actions.filter(({ lastBuiltRevision }) => lastBuiltRevision);
  const own = all.find(({ remoteUrls }) => project && remoteUrls.some((url) => isRepositoryOf(project, url)));
  const isSingle = new Set(all.map(({ remoteUrls }) => remoteUrls[0])).size === 1;
  return { own, only: isSingle ? all[0] : undefined };
}

/** For a pull request's job that a naming strategy has called something other than `PR-123`. */
async function linkedPullRequest(api: JenkinsApi, build: BuildRef, signal: AbortSignal) {
  const { actions } = await api.ask(jobOf(build).path, JOB_LINKS, signal);
  return pullRequestNumbered(/\/(\d+)\/?$/.exec(actions[0]?.objectUrl ?? '')?.[1]);
}

export interface Known {
  refs: References & { build: BuildRef };
  project: Project | undefined;
  /** The pipeline itself named the commit, so that only a pull request's real head is better. */
  isCommitStated?: boolean;
}

/** What a build checked out, on top of what is already known about it. */
export async function readCheckout(
  api: JenkinsApi,
  { refs, project, isCommitStated }: Known,
  signal: AbortSignal,
): Promise<{ refs: Known['refs']; parameters: Labels }> {
  const { build } = refs;
  const { url, actions } = await api.ask(pathOf(build), BUILD, signal);
  const parameters = givenFields(
    Object.fromEntries(
      actions.flatMap((action) => action.parameters.map(({ name, value }) => [name, value])),
    ),
  );
  const revision = actions.find((action) => action.revision?.head ?? action.revision?.hash)?.revision;
  // The GitLab plugin sets no parameters: its variables come from the build's cause.
  const mergeRequest = actions.flatMap(({ causes }) => causes)[0]?.data;
  const { own, only } = checkoutsIn(actions, project);
  const commit = [
    revision?.head,
    mergeRequest?.lastCommit,
    headIn(parameters),
    isCommitStated ? refs.commit : undefined,
    own?.lastBuiltRevision?.SHA1,
    revision?.hash,
    refs.commit,
    only?.lastBuiltRevision?.SHA1,
  ].find(commitIn);

  const [remote] = (own ?? only)?.remoteUrls ?? [];
  const repository = remote && withoutLogin(remote);
  const branch = branchIn((own ?? only)?.lastBuiltRevision?.branch[0]?.name);
  const pull_request =
    refs.pull_request ??
    pullRequestOf(build.job, parameters, branch) ??
    pullRequestNumbered(String(mergeRequest?.mergeRequestIid)) ??
    (revision?.head ? await linkedPullRequest(api, build, signal) : undefined);
  const ownBranch = revision ? leafOf(build.job) : own && branch;

  return {
    parameters,
    refs: {
      ...refs,
      build: { ...build, url: build.url ?? webUrl(url)?.href },
      repository: own ? repository : (refs.repository ?? repository),
      commit: commitIn(commit),
      branch:
        pull_request || isCommitStated ? (refs.branch ?? ownBranch) : (ownBranch ?? refs.branch ?? branch),
      pull_request,
    },
  };
}
