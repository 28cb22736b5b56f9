import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { Forbidden } from '../../../schemas/errors.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Access } from '../../policy/access/access.ts';
import type { Principal } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import type { EditorServer } from './server.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
}

const LARGEST_BODY = 8 * 2 ** 20;
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** `/mcp`: Streamable HTTP with no sessions, so any hub can answer any request. */
export function mcpEndpoint(parts: Parts): Feature {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let server: Promise<EditorServer> | undefined;

  /** The Host header proves nothing here: a page that rebinds its name sends its own in both. */
  function requireKnownOrigin(origin: string | undefined): void {
    const { publicUrl } = parts.setup.config;
    if (origin !== undefined && !LOOPBACK.test(origin) && origin !== (publicUrl && new URL(publicUrl).origin))
      throw new Forbidden('a page of another site may not call this hub');
  }

  return {
    routes(app) {
      app.decorateRequest('principal', null);
      app.addHook('preClose', async () => closing.abort());
      // Before the body is read. Only a token counts, and never the console's cookie.
      app.addHook('onRequest', async (request, reply) => {
        const { origin, authorization } = request.headers;
        requireKnownOrigin(origin);
        const principal = await parts.access.identify({ authorization }).catch((error: unknown) => {
          reply.header('www-authenticate', 'Bearer realm="signalbox"');
          throw error;
        });
        request.setDecorator('principal', principal);
      });

      app.post('/mcp', { bodyLimit: LARGEST_BODY }, async (request, reply) => {
        const principal = request.getDecorator<Principal>('principal');
        server ??= import('./server.ts').then(({ EditorServer }) => new EditorServer(parts, closing.signal));
        const ready = await server;
        reply.hijack();
        // A connection that outlasted the listener's closing would hold up the hub's stop.
        reply.raw.once('finish', () => closing.signal.aborted && request.socket.end());
        await ready.answer(principal, { request: request.raw, response: reply.raw, body: request.body });
      });
      app.route({
        method: ['GET', 'DELETE'],
        url: '/mcp',
        handler: (_, reply) =>
          reply.code(405).header('allow', 'POST').send({ error: 'this server keeps no sessions; use POST' }),
      });
    },
  };
}
