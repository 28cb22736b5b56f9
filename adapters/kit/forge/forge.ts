import type { Check, Discovery } from '../../../schemas/ports/adapter.ts';
import type { Posted, ShownStatus } from '../../../schemas/ports/reply.ts';

export type Visibility = 'private' | 'public';

export interface User {
  login: string;
  isBot?: boolean;
}

export interface PullRequest {
  repository: string;
  number: number;
  title: string;
  description: string;
  url?: string;
  author?: User;
  isOpen: boolean;
  isDraft: boolean;
  updatedAt?: string;
  branch?: string;
  headCommit: string;
  targetBranch?: string;
  baseCommit?: string;
  fromFork: boolean;
  visibility?: Visibility;
}

export interface Deployment {
  repository: string;
  id: number;
  environment: string;
  /** Set when the forge itself calls the environment production. */
  isProduction?: boolean;
  commit?: string;
  ref?: string;
  finishedAt?: string;
  user?: string;
  url?: string;
  visibility?: Visibility;
}

export interface Comment extends Posted {
  body: string;
  author?: string;
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  /** Its hunks, as a unified diff. Empty for a binary or very large file. */
  patch: string;
}

/** A place in a pull request's diff. Lines count in the new file. */
export interface Anchor {
  path: string;
  oldPath: string;
  line: number;
  endLine: number;
  /** Where `line` was before, unless it is new. */
  oldLine?: number;
}

export interface Review {
  commit: string;
  body: string;
  notes: { anchor: Anchor; body: string }[];
}

export interface Proposal {
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

/** One repository's API, for the length of one piece of work. */
export interface Repository {
  describe(): Promise<{ name: string; visibility?: Visibility; defaultBranch?: string }>;
  /** Whether our credential may do all that we need here and, if not, what to change. */
  permissions(): Promise<Omit<Check, 'subject'>>;
  mayPush(user: string): Promise<boolean>;

  pullRequest(number: number): Promise<PullRequest>;
  /** The last updated first. */
  openPullRequests(): AsyncIterable<PullRequest>;
  pullRequestsWith(commit: string): AsyncIterable<PullRequest>;
  /** The number of the one that brought the commit into its target. */
  mergedPullRequest(commit: string): Promise<number | undefined>;
  commits(number: number): AsyncIterable<string>;
  propose(proposal: Proposal): Promise<PullRequest>;
  /** Those that succeeded. */
  deployments?(since: Date): AsyncIterable<Deployment>;

  setStatus(commit: string, status: ShownStatus): Promise<void>;

  comments(number: number): AsyncIterable<Comment>;
  addComment(number: number, body: string): Promise<Comment>;
  editComment(number: number, id: string, body: string): Promise<void>;
  removeComment(number: number, id: string): Promise<void>;

  changedFiles(number: number): AsyncIterable<ChangedFile>;
  /** All that earlier reviews left, resolved and outdated notes included. */
  reviewTexts(number: number): AsyncIterable<Comment>;
  addReview(number: number, review: Review): Promise<void>;
}

/** What differs between GitHub, GitLab and Gitea. */
export interface Forge {
  component: string;
  /** Where its repositories are cloned from. */
  cloneOrigin: string;
  longestComment: number;
  /** The info string of a code block that the forge offers to apply. */
  suggestionInfo(anchor: Anchor): string;
  /** The login that our comments appear under. */
  login(signal?: AbortSignal): Promise<string>;
  /** `user:password`, for git over HTTP. */
  cloneLogin(repository: string): Promise<string>;
  repositories(): AsyncIterable<NonNullable<Discovery['repositories']>[number]>;
  repository(name: string, signal?: AbortSignal): Repository;
}
