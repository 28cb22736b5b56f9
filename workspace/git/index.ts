import type { Config } from '../../schemas/config/index.ts';
import type { Project } from '../../schemas/config/project.ts';
import type { RepositorySettings } from '../../schemas/config/repository.ts';
import { messageOf, Refused } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import type { Check, Connection } from '../../schemas/ports/adapter.ts';
import type { ToolHandlers, ToolScope } from '../../schemas/ports/tools.ts';
import { counted } from '../../text/wording.ts';
import { Mirror } from './mirror.ts';
import { PathPolicy } from './paths.ts';
import { Remote } from './remote.ts';
import { Repository } from './repository.ts';
import { handlersOn } from './tools/index.ts';

/** How old a branch may be for a run that has queued, or a call that no webhook caused, such as an editor's. */
const STALE_AFTER_MS = 30_000;

export interface Repositories {
  tools: ToolHandlers;
  check(): Promise<Check[]>;
  open(scope: ToolScope): Repository;
  remoteOf(repo: RepositorySettings): Remote;
}

const firstCalls = new WeakMap<Event, number>();

/** A run sees all that was pushed before it was due, and fetches for that once. So runs that queue share a fetch. */
function freshAt({ event, dueAt = Number.POSITIVE_INFINITY }: ToolScope): number {
  if (!event.source.connection) return performance.now() - STALE_AFTER_MS;
  const firstCall = firstCalls.get(event) ?? performance.now();
  firstCalls.set(event, firstCall);
  return Math.max(Math.min(dueAt, firstCall), firstCall - STALE_AFTER_MS);
}

export function openRepositories(config: Config, connections: ReadonlyMap<string, Connection>): Repositories {
  const remoteOf = (repo: RepositorySettings) =>
    new Remote(repo, config.dir, connections.get(repo.forge ?? ''));

  function locate(scope: ToolScope): { mirror: Mirror; repository: Repository } {
    const { project, event, signal } = scope;
    if (!project) throw new Refused('this event belongs to no project, so it has no repository');
    const { repo, name } = project;
    if (!repo) throw new Refused(`project ${name} has no repository; set projects.${name}.repo`);
    const remote = remoteOf(repo);
    const mirror = Mirror.of(remote, config.dataDir);
    const fresh = freshAt(scope);
    const commitOf = (rev: string) => mirror.healing(signal, () => mirror.commitOf(rev, remote, fresh));
    const repository = new Repository(
      { git: mirror.git, objects: mirror.objects, commitOf },
      {
        policy: new PathPolicy(repo),
        encoding: repo.encoding,
        defaultRevision: event.refs.commit ?? 'HEAD',
        signal,
      },
    );
    return { mirror, repository };
  }

  async function use<Result>(scope: ToolScope, work: (repository: Repository) => Promise<Result>) {
    const { mirror, repository } = locate(scope);
    return mirror.healing(scope.signal, () => work(repository));
  }

  async function check({ name, repo }: Project): Promise<Check[]> {
    if (!repo) return [];
    const subject = `repository of ${name}`;
    try {
      const remote = remoteOf(repo);
      const branches = await remote.branches();
      const mirror = Mirror.of(remote, config.dataDir);
      const ailment = await mirror.whatAils();
      if (ailment) return [{ subject, ok: false, detail: `the mirror ${mirror.git.dir} ${ailment}` }];
      const detail = `${remote.url} has ${branches > 0 ? counted(branches, 'branch', 'branches') : 'no branch; push one'}`;
      return [{ subject, ok: branches > 0, detail }];
    } catch (error) {
      return [{ subject, ok: false, detail: messageOf(error) }];
    }
  }

  return {
    tools: handlersOn(use),
    open: (scope) => locate(scope).repository,
    remoteOf,
    check: async () => (await Promise.all([...config.projects.values()].map(check))).flat(),
  };
}
