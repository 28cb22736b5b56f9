import { errorCodes, type FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { BadInput, Unauthenticated } from '../../../schemas/errors.ts';
import type { Labels } from '../../../schemas/names.ts';
import { Turns } from '../../basics/turns.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { standingOf } from '../../pipeline/intake/authenticate.ts';
import { BodyRoom, LARGEST_BODY } from '../../pipeline/intake/bodies.ts';
import { frugally } from '../../pipeline/intake/frugally.ts';
import { Pace } from '../../pipeline/intake/pace.ts';
import { receive } from '../../pipeline/intake/receive.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+ *(;|$)/;
/** Larger ones are translated one at a time, since that takes several times their size in memory. */
const SMALL_BODY = 2 ** 20;
const WARNING_PAUSE_MS = 60_000;

type Fields = Record<string, string | string[] | undefined>;

/** Of a field that was sent more than once, the last value counts. */
const flatten = (fields: Fields): Labels =>
  Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name,
      (Array.isArray(value) ? value.at(-1) : value) ?? '',
    ]),
  );

export function hookRoutes(parts: Parts) {
  return async (app: FastifyInstance) => {
    // Signatures cover the raw bytes, and senders often name the wrong content type.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', (_request, _stream, done) => done(null));
    app.addHook('onRequest', ({ raw: { headers } }, _reply, done) => {
      if (!MEDIA_TYPE.test(headers['content-type'] ?? '')) delete headers['content-type'];
      done();
    });

    // Some senders show nobody what they were answered, so the log does. Anyone can cause this, hence the pause.
    const warned = new LRUCache<string, true>({ max: 1000, ttl: WARNING_PAUSE_MS });
    app.addHook('onError', async ({ params, ip }, _reply, error) => {
      if (!(error instanceof Unauthenticated || error instanceof BadInput)) return;
      const { connection } = params as { connection: string };
      const kind = `${connection} ${error.name}`;
      if (warned.has(kind)) return;
      warned.set(kind, true);
      // Why a body was refused may quote it, and the log holds no user's text.
      const reason = error instanceof BadInput ? 'the body or query cannot be read' : error.message;
      parts.log.warn({ connection, sender: ip, reason }, 'A webhook was refused');
    });

    const rooms = { proven: new BodyRoom(8 * LARGEST_BODY), signed: new BodyRoom(3 * LARGEST_BODY) };
    const pace = new Pace();
    const turns = new Turns();
    app.post<{ Params: { connection: string; endpoint?: string }; Querystring: Fields }>(
      '/hooks/:connection/:endpoint?',
      { bodyLimit: LARGEST_BODY },
      async ({ params: { connection, endpoint }, headers, query, ip, raw }, reply) => {
        if (Number(headers['content-length']) > LARGEST_BODY)
          throw new errorCodes.FST_ERR_CTP_BODY_TOO_LARGE();
        const head = { endpoint: endpoint || undefined, headers: flatten(headers), query: flatten(query) };
        const room = rooms[standingOf(parts.setup, connection, head)];

        const receipt = await room.hold({ sender: ip, stream: raw }, async (body) => {
          await pace.admit(connection);
          const work = () => receive(parts, connection, { ...head, body });
          return body.length > SMALL_BODY ? turns.take('large', () => frugally(body, work)) : work();
        });
        return reply.code('ignored' in receipt ? 200 : 202).send(receipt);
      },
    );
  };
}
