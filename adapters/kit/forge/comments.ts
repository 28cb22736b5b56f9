import type { AddressOf } from '../../../schemas/address.ts';
import type { Comments, Reply } from '../../../schemas/ports/reply.ts';
import { renderMarkdown } from '../markup/markdown.ts';
import { renderWithin } from '../markup/within.ts';
import { annotate } from './annotate.ts';
import type { Forge } from './forge.ts';
import { marked } from './marker.ts';
import { OwnComments, type PullRequestThread } from './own-comments.ts';
import { ifRefused } from './rest.ts';

const SETTLE_MS = 2000;

export function pullRequestComments(forge: Forge): Comments<AddressOf<'pull_request'>> {
  const own = new OwnComments(forge);
  const at = ({ address, signal }: PullRequestThread) => forge.repository(address.repository, signal);
  const bodyOf = ({ marker }: PullRequestThread, reply: Reply) =>
    renderWithin(forge.longestComment, reply, (document) => marked(renderMarkdown(document), marker));

  return {
    settleMs: SETTLE_MS,
    async find(thread) {
      const found = await own.among(at(thread).comments(thread.address.number), thread);
      return found.map(({ id, url }) => ({ id, url }));
    },
    async create(thread, reply) {
      const comment = await at(thread).addComment(thread.address.number, bodyOf(thread, reply));
      own.learnFrom(comment);
      return { id: comment.id, url: comment.url };
    },
    update: (thread, { id }, reply) =>
      at(thread).editComment(thread.address.number, id, bodyOf(thread, reply)),
    remove: (thread, { id }) => at(thread).removeComment(thread.address.number, id),
    // The comment lists the findings too, so the reply has arrived even if the forge refuses them on their lines.
    annotate: (thread, reply) => annotate(forge, own, thread, reply).catch(ifRefused),
  };
}
