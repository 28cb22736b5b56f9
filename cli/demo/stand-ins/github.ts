import { z } from 'zod';
import { found, type HostedPull, HostedRepository, paged, type RepositoryOptions } from './forge-state.ts';
import { type AccessOptions, GitHubAccess } from './github-access.ts';
import { deploymentJson, gitHubEvents, pullJson, repositoryJson, statusJson } from './github-json.ts';
import { pullRoutes, type Request } from './github-pulls.ts';
import { type Routes, type StandInResponse, startStandIn } from './server.ts';

export interface GitHubOptions extends AccessOptions {
  /** By full name, such as acme/shop. They are private unless they say otherwise. */
  repositories: Record<string, RepositoryOptions>;
  /** Further parts of the API. */
  routes?: Routes;
}

const Status = z.object({
  context: z.string(),
  state: z.enum(['error', 'failure', 'pending', 'success']),
  description: z
    .string()
    .max(140)
    .regex(/^[^\u{10000}-\u{10ffff}]*$/u),
  target_url: z.url().optional(),
});

const SECONDARY_LIMIT: StandInResponse = {
  status: 403,
  headers: { 'retry-after': '1' },
  json: { message: 'You have exceeded a secondary rate limit.' },
};

/**
 * A stand-in for GitHub's REST API that keeps its state and refuses what GitHub would.
 * Set the scene with `repository(name).openPull(…)`, post `events.pullRequest(…)` to a hub, and read `pull.comments`.
 */
export async function startGitHub(options: GitHubOptions) {
  const hosted = Object.entries(options.repositories).map(([name, each]) => new HostedRepository(name, each));
  const repository = (name: string) =>
    found(hosted.find((each) => each.name.toLowerCase() === name.toLowerCase()));
  const repositoryOf = ({ param }: Request) => repository(`${param('owner')}/${param('name')}`);
  const pulls = (request: Request, some: HostedPull[]) =>
    paged(
      some.map((pull) => pullJson(repositoryOf(request), pull)),
      request,
      'link',
    );
  const access = new GitHubAccess(options);
  /** Lower it to have that many more calls answered, and the rest refused with 403 as a rate limit. */
  const quota = { remaining: Number.POSITIVE_INFINITY };

  const routes: Routes = {
    ...options.routes,
    ...access.routes(),
    ...pullRoutes(repositoryOf, (request) => access.loginOf(request)),
    'GET /user/repos': (request) => paged(hosted.map(repositoryJson), request, 'link'),
    'GET /installation/repositories': (request) => {
      const { json: repositories, headers } = paged(hosted.map(repositoryJson), request, 'link');
      return { json: { repositories }, headers };
    },
    'GET /repos/:owner/:name': (request) => ({ json: repositoryJson(repositoryOf(request)) }),
    'GET /repos/:owner/:name/collaborators/:user/permission': (request) => ({
      json: {
        permission: repositoryOf(request).maintainers.includes(request.param('user')) ? 'write' : 'read',
      },
    }),
    'GET /repos/:owner/:name/pulls': (request) => {
      const head = request.query.get('head');
      const labelOf = ({ fromFork, author, branch }: HostedPull) =>
        `${fromFork ? author : request.param('owner')}:${branch}`;
      return pulls(
        request,
        repositoryOf(request)
          .openPulls()
          .filter((pull) => !head || labelOf(pull) === head),
      );
    },
    'GET /repos/:owner/:name/commits/:commit/pulls': (request) =>
      pulls(request, repositoryOf(request).pullsWith(request.param('commit'))),
    'POST /repos/:owner/:name/statuses/:commit': (request) => {
      const { context: name, target_url: url, ...status } = Status.parse(request.json);
      repositoryOf(request).statuses.push({ commit: request.param('commit'), name, url, ...status });
      return { status: 201, json: request.json };
    },
    'GET /repos/:owner/:name/deployments': (request) =>
      paged(
        repositoryOf(request)
          .deployments.toSorted((a, b) => +b.at - +a.at)
          .map(deploymentJson),
        request,
        'link',
      ),
    'GET /repos/:owner/:name/deployments/:id/statuses': (request) => {
      const deployment = repositoryOf(request).deployments.find(
        ({ id }) => id === Number(request.param('id')),
      );
      return { json: [statusJson(found(deployment))] };
    },
  };
  for (const [route, handle] of Object.entries(routes))
    routes[route] = (request) => (quota.remaining-- > 0 ? handle(request) : SECONDARY_LIMIT);

  const standIn = await startStandIn({ routes, guard: (request) => access.guard(request) });
  return Object.assign(standIn, { repository, access, quota, events: gitHubEvents });
}
