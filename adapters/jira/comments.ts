import { z } from 'zod';
import type { AddressOf } from '../../schemas/address.ts';
import { NotFound } from '../../schemas/errors.ts';
import type { Comments, Posted, Reply, Thread } from '../../schemas/ports/reply.ts';
import { issuePath, type JiraApi, unless } from './api.ts';
import { Id, lenient, User } from './issue.ts';
import { wikiOf } from './text/render.ts';

type IssueThread = Thread<AddressOf<'issue'>>;

const MARKER_PROPERTY = 'signalbox';
/** Without it a service desk shows the comment to its customer. Other projects take no notice of it. */
export const INTERNAL = { key: 'sd.public.comment', value: { internal: true } };

const Property = z.object({ key: z.string(), value: lenient(z.object({ marker: z.string() })) });
const Comment = z.object({ id: Id, author: lenient(User), properties: lenient(z.array(Property)) });
type Comment = z.infer<typeof Comment>;
const CommentPage = z.object({ comments: z.array(Comment), total: z.number().default(0) });

const commentsPath = ({ address }: IssueThread) => `${issuePath(address.key)}/comment`;

/** The marker is a property, which no text in a comment can forge, and it is stored in the same write. */
const commentOf = ({ marker }: IssueThread, reply: Reply) => ({
  body: wikiOf(reply),
  properties: [{ key: MARKER_PROPERTY, value: { marker } }, INTERNAL],
});

export function issueComments(api: JiraApi, settleMs: number): Comments<AddressOf<'issue'>> {
  const { http } = api;
  const posted = ({ address }: IssueThread, { id }: Comment): Posted => ({
    id,
    url: `${api.urlOf(address.key)}?focusedCommentId=${id}`,
  });

  async function* commentsOf(thread: IssueThread): AsyncIterable<Comment> {
    for (let startAt = 0; ; ) {
      const query = { startAt, maxResults: 100, expand: 'properties' };
      const page = await http.json(CommentPage, { path: commentsPath(thread), query, signal: thread.signal });
      yield* page.comments;
      startAt += page.comments.length;
      if (page.comments.length === 0 || startAt >= page.total) return;
    }
  }

  /** Not every version expands the properties in a list. */
  async function markerOf({ id, properties }: Comment, signal: AbortSignal): Promise<string | undefined> {
    const path = `rest/api/2/comment/${id}/properties/${MARKER_PROPERTY}`;
    const property = properties
      ? properties.find(({ key }) => key === MARKER_PROPERTY)
      : await http.json(Property, { path, signal }).catch(unless(NotFound));
    return property?.value?.marker;
  }

  return {
    settleMs,

    async find(thread) {
      const isStranger = await api.strangers(thread.signal);
      const ours: Posted[] = [];
      for await (const comment of commentsOf(thread)) {
        if (isStranger(comment.author)) continue;
        if ((await markerOf(comment, thread.signal)) === thread.marker) ours.push(posted(thread, comment));
      }
      return ours;
    },

    async create(thread, reply) {
      const request = { path: commentsPath(thread), json: commentOf(thread, reply), signal: thread.signal };
      return posted(thread, await http.json(Comment, { method: 'POST', ...request }));
    },

    async update(thread, { id }, reply) {
      const path = `${commentsPath(thread)}/${id}`;
      await http.send({ method: 'PUT', path, json: commentOf(thread, reply), signal: thread.signal });
    },

    async remove(thread, { id }) {
      await http.send({ method: 'DELETE', path: `${commentsPath(thread)}/${id}`, signal: thread.signal });
    },
  };
}
