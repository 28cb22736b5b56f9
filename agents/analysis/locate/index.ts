import { stemOf } from '../../../text/paths.ts';
import type { Hub } from '../../kit/agent.ts';
import { isSource, SOURCE_EXTENSIONS } from '../file-kinds.ts';
import { rank, SHOWN } from '../ranking.ts';
import { filesNamed, isTestPath, locateFrames } from '../stack-trace-paths.ts';
import { readIssue } from './query.ts';
import { candidatesOf } from './signals.ts';
import { WEIGHTS } from './weights.ts';

export const LOCATE_NEEDS = ['list_dir', 'count_words', 'git_activity'] as const;

const COMMITS_READ = 1500;
const CLOSEST_COMMITS = 3;
const MOST_MATCHED = 150;
const MOST_NAMED = 100;

type Repository = Pick<Hub<(typeof LOCATE_NEEDS)[number]>, 'call'>;

export interface LocateQuery {
  /** The title, a blank line, the description. */
  text: string;
  rev?: string;
}

export interface LocatedFile {
  path: string;
  /** Short phrases, the strongest first. */
  reasons: string[];
  /** Its share of the likelihood, from 0 to 1. */
  score: number;
}

export async function findCandidates(hub: Repository, { text, rev }: LocateQuery) {
  const query = readIssue(text);
  const { title, body, frames, terms } = query;

  async function readFiles() {
    const names = [...title.tokens, ...frames.map(({ file }) => stemOf(file)), ...body.tokens];
    const named = (await filesNamed(hub, names, rev)).filter((path) => !isTestPath(path));
    const traced = [...new Set(locateFrames(frames, named).map(({ path }) => path))];
    const counted = await hub.call('count_words', {
      rev,
      words: terms.map(({ search }) => search),
      extensions: SOURCE_EXTENSIONS,
      include: [...traced, ...named.filter(isSource)].slice(0, MOST_NAMED),
      limit: MOST_MATCHED,
    });
    return { traced, counted };
  }
  const subject = terms.filter(({ kind, inTitle }) => kind === 'name' || (kind === 'word' && inTitle));
  const [{ traced, counted }, activity] = await Promise.all([
    readFiles(),
    hub.call('git_activity', { rev, last: COMMITS_READ, words: subject.map(({ search }) => search) }),
  ]);

  // A file that shares no word with the issue may still have been changed for the same subject.
  const unmatched = activity.similar
    .slice(0, CLOSEST_COMMITS)
    .flatMap(({ files }) => files)
    .filter((path) => isSource(path) && !counted.files.some((file) => file.path === path));
  const existing = (await filesNamed(hub, unmatched.map(stemOf), rev)).filter((path) =>
    unmatched.includes(path),
  );
  const blank = { length: counted.mean_length, words: [], counts: [], declares: [] };
  const files = [...counted.files, ...existing.map((path) => ({ path, ...blank }))];
  return candidatesOf({ query, activity, traced, counted: { ...counted, files } });
}

/** The source files, tests aside, that an issue most likely asks to change. Best first, up to 20. */
export async function rankFiles(hub: Repository, query: LocateQuery) {
  return rank(await findCandidates(hub, query), WEIGHTS.issue).slice(0, SHOWN);
}

export type RankedFile = Awaited<ReturnType<typeof rankFiles>>[number];

/** `rankFiles`, as people are shown it. */
export async function locateFiles(hub: Repository, query: LocateQuery): Promise<LocatedFile[]> {
  return (await rankFiles(hub, query)).map(({ path, reasons, score }) => ({
    path,
    reasons: reasons(),
    score,
  }));
}
