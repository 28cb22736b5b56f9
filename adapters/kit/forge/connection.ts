import { z } from 'zod';
import type { Project } from '../../../schemas/config/project.ts';
import { Secret } from '../../../schemas/config/values.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Connection } from '../../../schemas/ports/adapter.ts';
import { httpSettings } from '../http/client.ts';
import { check } from './check.ts';
import { pullRequestComments } from './comments.ts';
import { completeWith, contains } from './complete.ts';
import type { Forge } from './forge.ts';
import { missed } from './missed.ts';
import { openPullRequest } from './open-pull-request.ts';
import { all, ifMissing } from './rest.ts';
import { commitStatuses } from './statuses.ts';

export const ForgeSettings = z.strictObject({
  ...httpSettings,
  url: httpSettings.url.describe("The API's base. Unless set, github.com's or gitlab.com's"),
  token: Secret.optional().describe(
    'Of an account of its own. Without a credential the connection only receives',
  ),
});

/** All that a connection with a credential can do, on any forge. */
export function forgeConnection(forge: Forge, connection: string): Connection {
  const repositoryOf = (project: Project | undefined) =>
    project?.repo?.forge === connection ? project.repo.name : undefined;
  const repositoriesOf = (projects: Project[]) => [
    ...new Set(projects.flatMap((project) => repositoryOf(project) ?? [])),
  ];

  return {
    comments: { pull_request: pullRequestComments(forge) },
    statuses: commitStatuses(forge),

    tools: {
      async open_pull_request(args, { event, project, signal }) {
        const name = repositoryOf(project);
        if (!name) throw new Refused("the event's project has no repo.name on a forge that we can write to");
        if (event.type === 'issue_created' && event.issue.restricted)
          throw new Refused(`${event.issue.key} has a security level, so nothing about it goes to the forge`);
        return openPullRequest(forge, forge.repository(name, signal), args);
      },
    },

    async complete(event, project, signal) {
      const name = repositoryOf(project);
      const isOwn = event.source.connection === connection && event.refs.pull_request?.head_commit;
      return !name || isOwn ? event : completeWith(forge.repository(name, signal), event);
    },

    missed: (since, projects, signal) => missed(forge, repositoriesOf(projects), since, signal),

    async isMaintainer(user, address, signal) {
      if (address.kind !== 'pull_request') return false;
      return (await forge.repository(address.repository, signal).mayPush(user).catch(ifMissing)) ?? false;
    },

    async hasCommit(address, commit, signal) {
      if (address.kind !== 'pull_request') return false;
      const repository = forge.repository(address.repository, signal);
      const pull = await repository.pullRequest(address.number).catch(ifMissing);
      return !!pull && contains(repository, pull, commit);
    },

    mergedPullRequest: (name, commit, signal) => forge.repository(name, signal).mergedPullRequest(commit),

    async cloneAuthorization(cloneUrl) {
      const url = URL.parse(cloneUrl);
      if (url?.origin !== forge.cloneOrigin) return undefined;
      const login = await forge.cloneLogin(url.pathname.replace(/^\/|(\.git)?\/?$/g, ''));
      return `Basic ${Buffer.from(login).toString('base64')}`;
    },

    check: (projects) => check(forge, repositoriesOf(projects)),

    discover: async () => ({ repositories: await all(forge.repositories()) }),
  };
}
