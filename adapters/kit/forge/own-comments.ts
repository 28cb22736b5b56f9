import type { AddressOf } from '../../../schemas/address.ts';
import type { Thread } from '../../../schemas/ports/reply.ts';
import type { Comment, Forge } from './forge.ts';
import { markOf } from './marker.ts';

export type PullRequestThread = Thread<AddressOf<'pull_request'>>;

/** Tells our comments from copies, since anyone can read a marker and paste it. */
export class OwnComments {
  #login: string | undefined;

  constructor(private readonly forge: Forge) {}

  /** Some tokens may not ask who they are, but each comment that they write says so. */
  learnFrom({ author }: Comment): void {
    this.#login = author ?? this.#login;
  }

  /** Oldest first. */
  async among(comments: AsyncIterable<Comment>, { marker, signal }: PullRequestThread): Promise<Comment[]> {
    // Pages shift while they are read, and a comment that is seen twice must not be taken for its own double.
    const byId = new Map<string, Comment>();
    for await (const comment of comments)
      if (markOf(comment.body)?.marker === marker) byId.set(comment.id, comment);
    const found = [...byId.values()].sort((a, b) => Number(a.id) - Number(b.id));
    if (found.length === 0) return [];

    this.#login ??= await this.forge.login(signal).catch(() => undefined);
    // Nobody can know a marker before we have used it, so failing all else its first user is us.
    const login = this.#login ?? found[0]?.author;
    return found.filter(({ author }) => author?.toLowerCase() === login?.toLowerCase());
  }
}
