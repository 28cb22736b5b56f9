import { Rejection, type StandInRequest, type StandInResponse } from './server.ts';

export interface HostedText {
  id: number;
  author: string;
  body: string;
}

export interface HostedNote extends HostedText {
  path: string;
  line: number;
  startLine?: number;
}

export interface HostedPull {
  number: number;
  title: string;
  body: string;
  author: string;
  branch: string;
  target: string;
  baseCommit: string;
  /** Oldest first: the last is its head. */
  commits: string[];
  /** The hunks of each changed file, by its path. */
  files: Record<string, string>;
  open: boolean;
  merged?: boolean;
  draft: boolean;
  fromFork: boolean;
  updatedAt: Date;
  comments: HostedText[];
  reviews: HostedText[];
  notes: HostedNote[];
}

export interface HostedDeployment {
  id: number;
  commit: string;
  environment: string;
  state: string;
  at: Date;
}

export interface HostedStatus {
  commit: string;
  name: string;
  state: string;
  description: string;
  url?: string;
}

export interface RepositoryOptions {
  isPrivate?: boolean;
  maintainers?: string[];
  /** The head commit of each branch that a pull request can be opened from. */
  branches?: Record<string, string>;
}

const notFound = () => new Rejection(404, { message: 'Not Found' });

export function found<Item>(item: Item | undefined): Item {
  if (item === undefined) throw notFound();
  return item;
}

/** What a forge's stand-in keeps of a repository. Tests and the demo read and change it directly. */
export class HostedRepository {
  readonly pulls: HostedPull[] = [];
  readonly deployments: HostedDeployment[] = [];
  /** Oldest first. */
  readonly statuses: HostedStatus[] = [];
  readonly isPrivate: boolean;
  readonly maintainers: string[];
  readonly branches: Record<string, string>;
  #lastId = 1000;

  constructor(
    readonly name: string,
    { isPrivate = true, maintainers = [], branches = {} }: RepositoryOptions = {},
  ) {
    this.isPrivate = isPrivate;
    this.maintainers = maintainers;
    this.branches = branches;
  }

  openPull(details: Partial<HostedPull> & Pick<HostedPull, 'commits'>): HostedPull {
    const number = this.pulls.length + 1;
    const pull: HostedPull = {
      number,
      title: 'A change',
      body: '',
      author: 'dana',
      branch: `change-${number}`,
      target: 'main',
      baseCommit: 'b'.repeat(40),
      files: {},
      open: true,
      draft: false,
      fromFork: false,
      updatedAt: new Date(),
      comments: [],
      reviews: [],
      notes: [],
      ...details,
    };
    this.pulls.push(pull);
    return pull;
  }

  pull(number: string | number): HostedPull {
    return found(this.pulls.find((pull) => pull.number === Number(number)));
  }

  /** The last updated first. */
  openPulls(): HostedPull[] {
    return this.pulls.filter(({ open }) => open).sort((a, b) => +b.updatedAt - +a.updatedAt);
  }

  pullsWith(commit: string): HostedPull[] {
    return this.pulls.filter(({ commits }) => commits.some((id) => id.startsWith(commit)));
  }

  status(commit: string, name: string): HostedStatus | undefined {
    return this.statuses.findLast((status) => status.commit === commit && status.name === name);
  }

  text(author: string, body: string): HostedText {
    return { id: ++this.#lastId, author, body };
  }
}

/** Whether one hunk of the file's diff shows both lines. */
export function showsLines({ files }: HostedPull, path: string, first: number, last: number): boolean {
  return [...(files[path] ?? '').matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, start, length = 1]) =>
      Number(start) <= first && first <= last && last < Number(start) + Number(length),
  );
}

/** Never more than 30 at a time, whatever is asked for, so that a client has to follow the pages. */
export function paged(items: unknown[], { query, path }: StandInRequest, style: 'link' | 'x-next-page') {
  const size = Math.min(30, Number(query.get('per_page') ?? 30));
  const page = Number(query.get('page') ?? 1);
  const next = style === 'link' ? `<${path}?page=${page + 1}>; rel="next"` : String(page + 1);
  return {
    json: items.slice((page - 1) * size, page * size),
    headers: page * size < items.length ? { [style]: next } : {},
  } satisfies StandInResponse;
}
