import type { Address } from '../address.ts';
import type { Project } from '../config/project.ts';
import type { Alert, DraftEvent } from '../events.ts';
import type { CommentPlace } from '../records.ts';

export interface Webhook {
  /** The path segment after the connection's name, as in /hooks/ci/junit. */
  endpoint?: string;
  /** With lower-case names. */
  headers: Readonly<Record<string, string>>;
  query: Readonly<Record<string, string>>;
  body: Buffer;
}

/** A person's comment that begins with `/signalbox`. */
export interface Command {
  name: string;
  argument: string;
  user: string;
  address: Address;
  comment?: CommentPlace;
}

export interface TranslatedEvent {
  identity: string[];
  event: DraftEvent;
  /** What a notification would mean if it held only these of its alerts. */
  about?(alerts: Alert[]): TranslatedEvent;
}

/** The same `identity` means the same trace: build it from what the event means, never from its delivery. */
export type Translation = TranslatedEvent | { identity: string[]; command: Command } | { ignored: string };

export interface Reception {
  /** The project that an event would belong to, for a receiver that needs its settings to read the rest. */
  projectOf(event: DraftEvent): Project | undefined;
}

export interface Receiver {
  /** Endpoints that a pipeline posts to itself. These also take a project's `uploadSecret`. */
  readonly uploads?: readonly string[];
  /**
   * The sender's own scheme. The hub also accepts the secret as a Bearer token or Basic password. It first asks with
   * an empty body, and after a no reads the real one only if some header has "signature" in its name.
   */
  verify?(webhook: Webhook, secret: string): boolean;
  /** Calls nobody. Throws `BadInput` for what it cannot read. */
  translate(webhook: Webhook, reception?: Reception): Translation | Promise<Translation>;
}
