import type { Address, AddressOf } from '../address.ts';
import type { Project } from '../config/project.ts';
import type { Document } from '../document.ts';
import type { Event } from '../events.ts';
import type { CommitStatus, Report } from '../report.ts';

export interface Reply {
  /** The same on every attempt to deliver it. */
  id: string;
  agent: string;
  event: Event;
  project: Project | undefined;
  /** With only what its readers may see. */
  report: Report;
  /** The whole comment, with the sections of other jobs, cut down to `maxLength` characters before escaping. */
  document(maxLength: number): Document;
  signal: AbortSignal;
}

/** What a pull request or issue is told. The answer to a command is about no event. */
export type Remark = Omit<Reply, 'event'>;

/** A destination that cannot be read back, so a reply may reach it more than once. */
export interface Outlet {
  send(reply: Reply): Promise<void>;
}

/** A status as a forge shows it, under its full name. */
export interface ShownStatus extends CommitStatus {
  description: string;
  url?: string;
}

/** A forge's marks on commits. The last one set under a name is the one that counts, so `set` is safe to repeat. */
export interface Statuses {
  set(address: AddressOf<'commit'>, status: ShownStatus, signal: AbortSignal): Promise<void>;
  /** A closed pull request has no say in the status of a commit that another one shares. */
  isClosed?(repository: string, pullRequest: number, signal: AbortSignal): Promise<boolean>;
}

/** One agent's place in a conversation. */
export interface Thread<At extends Address = Address> {
  address: At;
  /** 32 hexadecimal digits, stored with the comment so that it can be found again. */
  marker: string;
  project: Project | undefined;
  signal: AbortSignal;
}

export interface Posted {
  id: string;
  url?: string;
}

/**
 * A destination whose comments can be found and edited. The courier makes them converge to one per thread.
 * Methods throw `Refused` when a retry cannot help; any other error leaves the outcome unknown.
 */
export interface Comments<At extends Address = Address, Said = Reply> {
  /** How long a write whose answer was lost may take to show in `find`. */
  readonly settleMs: number;
  /** The comments that we wrote with this marker, oldest first. */
  find(thread: Thread<At>): Promise<Posted[]>;
  create(thread: Thread<At>, reply: Said): Promise<Posted>;
  /** Throws `NotFound` when the comment is gone, or is to be replaced by a new one. */
  update(thread: Thread<At>, posted: Posted, reply: Said): Promise<void>;
  /** Takes away a double. */
  remove(thread: Thread<At>, posted: Posted): Promise<void>;
  /** Puts findings on their lines. Safe to repeat: no finding is posted twice. */
  annotate?(thread: Thread<At>, reply: Said): Promise<void>;
}

export type CommentsByKind = {
  [At in Address as At['kind']]?: Comments<At, At['kind'] extends 'pull_request' | 'issue' ? Remark : Reply>;
};
