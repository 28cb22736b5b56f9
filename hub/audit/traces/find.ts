import { repositoryPath } from '../../../schemas/config/matching.ts';
import { BadInput } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import { isSameCommit } from '../../../text/wording.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { COMMIT_DIGITS, refOf } from '../../store/index/refs.ts';
import type { IndexedTrace, TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';
import { type Meaning, pullRequestAt, type Sought } from './search.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

type Repository = NonNullable<Meaning['repository']>;
type Filter = Omit<TraceFilter, 'refs' | 'anyRef' | 'oldestFirst'>;

const READ_AT_ONCE = 50;
/** Each of them is decrypted. */
const MOST_PASSED_OVER = 2000;

const pathsOf = (names: (string | undefined)[]) =>
  names.flatMap((name) => (name ? repositoryPath(name) : []));

function pathsOfProject({ setup }: Parts, project: string | null | undefined): string[] {
  const repo = setup.project(project ?? undefined)?.repo;
  return pathsOf([repo?.name, repo?.url]);
}

/** `shop#1` leaves out the owner. */
const isAmong = ({ path }: Repository, paths: string[]) =>
  paths.some((each) => each === path || each.split('/').at(-1) === path);

function isIn(parts: Parts, sought: Repository, { refs, project }: Event): boolean {
  const url = URL.parse(refs.pull_request?.url ?? '');
  const stated = url ? pullRequestAt(url)?.repository : undefined;
  if (stated && sought.host) return stated.host === sought.host && stated.path === sought.path;
  if (sought.path === project?.toLowerCase()) return true;

  const own = pathsOf([refs.repository, stated?.path]);
  const configured = pathsOfProject(parts, project);
  if (own.length + configured.length === 0) return sought.path.split('/').at(-1) === project?.toLowerCase();
  const isProjects = own.length === 0 || own.some((path) => configured.includes(path));
  return isAmong(sought, isProjects ? [...own, ...configured] : own);
}

/** The index knows a pull request by its number alone, and a commit by its first digits. The trace knows the rest. */
async function isMeant(parts: Parts, { ref: [kind, value], repository }: Meaning, trace: string) {
  const isLongCommit = (kind === 'commit' || kind === 'suspect') && value.length > COMMIT_DIGITS;
  if (!repository && !isLongCommit) return true;

  const records = (await unlessDamaged(parts.journal.read(trace, ['event', 'dispatch', 'report']))) ?? [];
  const events = records.flatMap((record) => ('event' in record && record.event) || []);
  if (repository) return events.slice(-1).some((event) => isIn(parts, repository, event));
  const commits =
    kind === 'commit'
      ? events.map(({ refs }) => refs.commit)
      : ofKind(records, 'report').flatMap(({ report }) => report.suspects.map(({ commit }) => commit));
  return commits.some((commit) => isSameCommit(commit, value));
}

/** Fifty repositories all have a #1. If one project has the repository that is sought, those with another are not read. */
function projectsWith(parts: Parts, repository: Repository, among: Filter['projects']): Filter['projects'] {
  const hasIt = (project: string | null) => isAmong(repository, pathsOfProject(parts, project));
  const all = parts.index.traces.projects();
  if (!all.some(hasIt)) return among;
  return (among ?? all).filter(
    (project) => hasIt(project) || project === repository.path || pathsOfProject(parts, project).length === 0,
  );
}

/** Newest first. */
export async function findMeant(parts: Parts, meaning: Meaning, filter: Filter): Promise<IndexedTrace[]> {
  const { ref, repository } = meaning;
  const anyRef = [refOf(parts.keyring, ...ref)];
  const projects = repository ? projectsWith(parts, repository, filter.projects) : filter.projects;
  const limit = Math.max(filter.limit, READ_AT_ONCE);
  const found: IndexedTrace[] = [];
  for (let [before, read] = [filter.before, 0]; read - found.length < MOST_PASSED_OVER; read += limit) {
    const candidates = parts.index.traces.find({ ...filter, projects, anyRef, before, limit });
    const areMeant = await Promise.all(candidates.map(({ trace }) => isMeant(parts, meaning, trace)));
    found.push(...candidates.filter((_, place) => areMeant[place]));
    if (found.length >= filter.limit || candidates.length < limit) return found.slice(0, filter.limit);
    before = candidates.at(-1)?.sequence;
  }
  throw new BadInput('too many other traces share this number or these first digits; name the project');
}

/** The traces that have any meaning of a search, newest first. */
export async function findSought(parts: Parts, { trace, meanings }: Sought, filter: Filter) {
  if (trace) return parts.index.traces.find({ ...filter, trace });
  const found = await Promise.all(meanings.map((meaning) => findMeant(parts, meaning, filter)));
  const distinct = new Map(found.flat().map((each) => [each.trace, each]));
  return [...distinct.values()].sort((a, b) => b.sequence - a.sequence).slice(0, filter.limit);
}
