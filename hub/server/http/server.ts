import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { ListenerSettings } from '../../../schemas/config/access.ts';
import type { Config } from '../../../schemas/config/index.ts';
import type { ListenAddress } from '../../../schemas/config/values.ts';
import {
  BadInput,
  codeOf,
  Forbidden,
  messageOf,
  NotFound,
  Refused,
  Unauthenticated,
  Unavailable,
  UsageError,
} from '../../../schemas/errors.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Setup } from '../../policy/setup.ts';
import { addressMatcher, admitOnly } from './admission.ts';
import { drainer } from './drain.ts';
import { followRenewals, readCertificates } from './tls.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
}

/** Senders retry only on 5xx, so back-pressure is 503 and never 429. Subclasses come before their parents. */
const STATUSES = [
  [BadInput, 400],
  [UsageError, 400],
  [Unauthenticated, 401],
  [Forbidden, 403],
  [NotFound, 404],
  [Refused, 422],
  [Unavailable, 503],
] as const;

const sizeOf = (bytes: number) => (bytes < 2 ** 20 ? `${bytes / 2 ** 10} KiB` : `${bytes / 2 ** 20} MiB`);

/** A server that answers every failure as `{ error }`, and tells whether the hub is alive and ready. */
export function createServer(
  parts: Parts,
  settings: ListenerSettings,
  whyNotReady: () => Promise<string | undefined>,
): FastifyInstance {
  const { tls } = settings;
  const { trustedProxies } = parts.setup.config.access;
  const app = Fastify({
    // A missing client certificate is refused later, with a reason, and not for health.
    https: tls
      ? { ...readCertificates(tls), requestCert: !!tls.clientCaFile, rejectUnauthorized: false }
      : null,
    trustProxy: trustedProxies ? addressMatcher(trustedProxies) : false,
    requestTimeout: 120_000,
    forceCloseConnections: 'idle',
    routerOptions: { ignoreTrailingSlash: true },
  });
  if (tls) followRenewals(app.server, tls, parts.log);
  admitOnly(app, settings);
  const drain = drainer(app.server);
  app.addHook('preClose', async () => drain());

  app.setNotFoundHandler((_request, reply) =>
    reply.code(404).send({ error: 'there is nothing at this address' }),
  );
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
      // Closing on a sender that is still writing would show it a broken pipe in place of the reason.
      return reply
        .removeHeader('connection')
        .code(413)
        .send({ error: `the body is larger than ${sizeOf(request.routeOptions.bodyLimit)}` });
    }
    const status = STATUSES.find(([kind]) => error instanceof kind)?.[1] ?? error.statusCode;
    if (status === undefined) {
      parts.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
      return reply.code(503).send({ error: 'the hub could not handle this now; its log has the cause' });
    }
    if (status === 503) reply.header('retry-after', 5);
    return reply.code(status).send({ error: parts.setup.redact(error.message) });
  });

  app.get('/healthz', async () => ({ ok: true }));
  app.get('/readyz', async () => {
    const reason = await whyNotReady();
    if (reason) throw new Unavailable(reason);
    // Webhooks are safe with this hub all the same, and some senders never try again.
    const failing = [...parts.chores.failing.keys()];
    return failing.length > 0 ? { ok: true, failing } : { ok: true };
  });
  return app;
}

export async function listen(app: FastifyInstance, { host, port }: ListenAddress): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((error: unknown) => {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
    throw new UsageError(`Cannot listen on ${host}:${port}: ${cause}. Choose another address in the config.`);
  });
  return urlOf(app);
}

/** The URL by which this machine reaches the server. */
export function urlOf(app: FastifyInstance): string {
  const url = new URL(app.listeningOrigin);
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = '127.0.0.1';
  return url.origin;
}

/** Senders of webhooks get the main listener's certificate, but none of its conditions. */
export function hooksListenerOf({ hooksListen: address, access }: Config) {
  if (access.hooks && !address)
    throw new UsageError('access.hooks is for the second listener, so set hooksListen too.');
  const tls = access.tls && { certFile: access.tls.certFile, keyFile: access.tls.keyFile };
  return address && { address, settings: { tls, ...access.hooks } };
}
