import {
  found,
  type HostedPull,
  HostedRepository,
  paged,
  type RepositoryOptions,
  showsLines,
} from '../../cli/demo/stand-ins/forge-state.ts';
import { Rejection, type Routes, startStandIn } from '../../cli/demo/stand-ins/server.ts';
import {
  diffRefsOf,
  gitLabEvents,
  noteJson,
  projectJson,
  requestJson,
  USERS,
  userJson,
} from './gitlab-json.ts';

const PROJECT = '/api/v4/projects/:project';
const REQUEST = `${PROJECT}/merge_requests/:iid`;
const badRequest = (message: string) => new Rejection(400, { message });

/** Where a line of the new file stood in the old one, if it did. */
function oldLineOf(patch: string, wanted: number) {
  let [before, after] = [0, 0];
  for (const line of patch.split('\n')) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (header) [before, after] = [Number(header[1]), Number(header[2])];
    else if (line[0] === '-') before++;
    else if (after++ === wanted) return line[0] === '+' ? undefined : before;
    else if (line[0] !== '+') before++;
  }
  return undefined;
}

function textOf(body: string): string {
  if (body.length > 1_000_000) throw badRequest('Note is too long');
  if (/^\/\w/m.test(body.replaceAll('\r', '')))
    throw badRequest('A real GitLab might run this as a quick action');
  return body;
}

/** A stand-in for GitLab's REST API that keeps its state and refuses what GitLab would. */
export async function startGitLab(options: {
  token: string;
  scopes?: string[];
  repositories: Record<string, RepositoryOptions>;
  /** Further parts of the API. */
  routes?: Routes;
}) {
  const hosted = Object.entries(options.repositories).map(([name, each]) => new HostedRepository(name, each));
  const repository = (name: string) =>
    found(hosted.find((each) => each.name.toLowerCase() === name.toLowerCase()));
  const repositoryOf = (request: any) => repository(request.param('project'));
  const pullOf = (request: any) => repositoryOf(request).pull(request.param('iid'));
  const page = (request: any, items: unknown[]) => paged(items, request, 'x-next-page');
  const requests = (request: any, pulls: HostedPull[]) =>
    page(
      request,
      pulls.map((pull) => requestJson(repositoryOf(request), pull)),
    );
  const newNote = (request: any) => repositoryOf(request).text('signalbox', textOf(request.json.body));
  const noteOf = (request: any) =>
    found(pullOf(request).comments.find(({ id }) => id === Number(request.param('id'))));

  const environmentsOf = (request: any) =>
    repositoryOf(request).deployments.map(({ environment }) => environment);
  /** By an environment's name. */
  const tiers: Record<string, string> = {};

  const routes: Routes = {
    ...options.routes,
    [`GET ${PROJECT}/environments/:id`]: (request) => ({
      json: { tier: tiers[found(environmentsOf(request)[Number(request.param('id')) - 1])] ?? 'other' },
    }),
    'GET /api/v4/user': () => ({ json: userJson('signalbox') }),
    'GET /api/v4/users': ({ query }) => ({
      json: USERS.filter((name) => name === query.get('username')).map(userJson),
    }),
    'GET /api/v4/personal_access_tokens/self': () => ({ json: { scopes: options.scopes ?? ['api'] } }),
    'GET /api/v4/projects': (request) => page(request, hosted.map(projectJson)),
    [`GET ${PROJECT}`]: (request) => ({ json: projectJson(repositoryOf(request)) }),
    [`GET ${PROJECT}/members/all/:id`]: (request) => {
      found(
        repositoryOf(request).maintainers.find((name) => name === USERS[Number(request.param('id')) - 1]),
      );
      return { json: { access_level: 30 } };
    },
    [`POST ${PROJECT}/statuses/:commit`]: (request) => {
      const [repository, commit] = [repositoryOf(request), request.param('commit')];
      const { name, state, description, target_url: url } = request.json as any;
      if (!['pending', 'running', 'success', 'failed', 'canceled'].includes(state))
        throw badRequest('state does not have a valid value');
      if (state === 'pending' && repository.status(commit, name)?.state === 'pending')
        throw badRequest('Cannot transition status via :enqueue from :pending');
      repository.statuses.push({ commit, name, state, description, url });
      return { status: 201, json: request.json };
    },
    [`GET ${PROJECT}/deployments`]: (request) => {
      const { query } = request;
      if (query.get('order_by') !== 'updated_at') throw badRequest('updated_after needs order_by=updated_at');
      const since = new Date(query.get('updated_after') ?? 0);
      const wanted = repositoryOf(request).deployments.filter(
        ({ state, at }) => state === query.get('status') && at >= since,
      );
      return page(
        request,
        wanted.map(({ id, commit, environment, at }) => ({
          id,
          sha: commit,
          updated_at: at,
          environment: { id: environmentsOf(request).indexOf(environment) + 1, name: environment },
        })),
      );
    },
    [`GET ${PROJECT}/repository/commits/:commit/merge_requests`]: (request) =>
      requests(request, repositoryOf(request).pullsWith(request.param('commit'))),
    [`GET ${PROJECT}/merge_requests`]: (request) => requests(request, repositoryOf(request).openPulls()),
    [`POST ${PROJECT}/merge_requests`]: (request: any) => {
      const at = repositoryOf(request);
      const { source_branch: branch, target_branch: target, title, description } = request.json;
      if (!at.branches[branch]) throw badRequest('Source branch does not exist');
      if (at.openPulls().some((pull) => pull.branch === branch && !pull.fromFork))
        throw new Rejection(409, {
          message: ['Another open merge request already exists for this source branch'],
        });
      const details = { branch, target, title, body: textOf(description), draft: title.startsWith('Draft:') };
      return {
        status: 201,
        json: requestJson(
          at,
          at.openPull({ ...details, author: 'signalbox', commits: [at.branches[branch]] }),
        ),
      };
    },
    [`GET ${REQUEST}`]: (request) => ({
      json: {
        ...requestJson(repositoryOf(request), pullOf(request)),
        diff_refs: diffRefsOf(pullOf(request)),
      },
    }),
    [`GET ${REQUEST}/commits`]: (request) =>
      page(
        request,
        pullOf(request)
          .commits.toReversed()
          .map((id) => ({ id })),
      ),
    [`GET ${REQUEST}/diffs`]: (request) =>
      page(
        request,
        Object.entries(pullOf(request).files).map(([path, diff]) => ({
          new_path: path,
          old_path: path,
          diff,
        })),
      ),
    [`GET ${REQUEST}/notes`]: (request) => {
      const { comments, notes } = pullOf(request);
      const direction = request.query.get('sort') === 'asc' ? 1 : -1;
      return page(request, [...comments, ...notes].sort((a, b) => direction * (a.id - b.id)).map(noteJson));
    },
    [`POST ${REQUEST}/notes`]: (request) => {
      const note = newNote(request);
      pullOf(request).comments.push(note);
      return { status: 201, json: noteJson(note) };
    },
    [`PUT ${REQUEST}/notes/:id`]: (request: any) => ({
      json: noteJson(Object.assign(noteOf(request), { body: textOf(request.json.body) })),
    }),
    [`DELETE ${REQUEST}/notes/:id`]: (request) => {
      const { comments } = pullOf(request);
      comments.splice(comments.indexOf(noteOf(request)), 1);
      return { status: 204 };
    },
    [`POST ${REQUEST}/discussions`]: (request: any) => {
      const [pull, { position }] = [pullOf(request), request.json];
      const { new_path: path, new_line: line } = position;
      const isCurrent = Object.entries(diffRefsOf(pull)).every(([name, commit]) => position[name] === commit);
      if (
        !isCurrent ||
        !showsLines(pull, path, line, line) ||
        position.old_line !== oldLineOf(pull.files[path] ?? '', line)
      )
        throw badRequest('line_code must be a valid line code');
      pull.notes.push({ ...newNote(request), path, line });
      return { status: 201, json: {} };
    },
  };

  const standIn = await startStandIn({
    routes,
    guard({ headers, path, query }) {
      // As 17.9 does.
      if (path.endsWith('/diffs') && Number(query.get('per_page')) > 30)
        throw new Rejection(500, { message: '500 Internal Server Error' });
      if (headers['private-token'] !== options.token)
        throw new Rejection(401, { message: '401 Unauthorized' });
    },
  });
  return Object.assign(standIn, { repository, tiers, events: gitLabEvents });
}
