import { serialize } from 'cookie';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { LoginMethods } from '../../../schemas/api/access.ts';
import { HttpUrl } from '../../../schemas/config/values.ts';
import { BadInput } from '../../../schemas/errors.ts';
import { parseOr } from '../../../schemas/parse.ts';
import type { Access } from '../../policy/access/access.ts';
import { bearerIn } from '../../policy/access/access.ts';
import { cookieIn, requireOwnPage } from '../../policy/access/browser.ts';
import type { Principal } from '../../policy/access/principal.ts';
import type { Credential } from '../../policy/access/sessions.ts';
import { HOUR } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import { urlOf } from '../http/server.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
}

const Login = z.union([z.object({ token: z.string().trim() }), z.object({ code: z.string() })], {
  error: 'send a token, or the code of a login link',
});

/** `url` is where the caller reaches the hub, if that is not on its own machine. */
const LinkRequest = z.object({ url: HttpUrl.optional() });

/** A cookie that outlasts its session opens nothing, but lets the login page say why it is there. */
const AFTER_SESSION_MS = 3 * 24 * HOUR;

const sessionCookie = ({ cookieName }: Access, value: string, ms: number, secure: boolean) =>
  serialize(cookieName, value, {
    path: '/',
    httpOnly: true,
    sameSite: 'strict',
    secure,
    maxAge: Math.floor(ms / 1000),
  });

export async function logIn(
  { access, log }: Pick<Parts, 'log' | 'access'>,
  credential: Credential,
  reply: FastifyReply,
  isHttps: boolean,
): Promise<Principal> {
  const principal = await access.principalOf(credential);
  const secret = await access.sessions.open(credential);
  reply.header(
    'set-cookie',
    sessionCookie(access, secret, access.sessions.lastsMs + AFTER_SESSION_MS, isHttps),
  );
  log.info({ user: principal.name, role: principal.role, from: reply.request.ip }, 'Logged in');
  return principal;
}

/** These bodies are read before anything is known of their sender. */
const FROM_ANYONE = { bodyLimit: 2 ** 14 };

/** What the login page needs, and so all that is served to a stranger. */
export function sessionRoutes(parts: Parts, app: FastifyInstance): void {
  const { access } = parts;

  app.get('/auth/methods', async (): Promise<LoginMethods> => ({ oidc: !!parts.setup.config.access.oidc }));

  app.post('/auth/login', FROM_ANYONE, async ({ headers, body, protocol }, reply) => {
    requireOwnPage(headers, parts.setup.config.publicUrl);
    const login = parseOr(Login, body, (problems) => new BadInput(problems));
    const credential =
      'token' in login ? access.credentialOf(login.token) : await access.sessions.redeem(login.code);
    // The origin tells of HTTPS that a proxy has ended, even if the hub was not told of that proxy.
    return logIn(parts, credential, reply, protocol === 'https' || !!headers.origin?.startsWith('https:'));
  });

  app.post('/auth/logout', FROM_ANYONE, async ({ headers }, reply) => {
    requireOwnPage(headers, parts.setup.config.publicUrl);
    await access.sessions.close(cookieIn(headers, access.cookieName) ?? '');
    reply.header('set-cookie', sessionCookie(access, '', 0, false));
    return {};
  });

  // It takes a token and never a session, which could otherwise renew itself for ever.
  app.post('/auth/link', FROM_ANYONE, async ({ headers, body }) => {
    const credential = access.credentialOf(bearerIn(headers) ?? '');
    const { name, role } = await access.principalOf(credential);
    const { url = urlOf(app) } = parseOr(LinkRequest, body ?? {}, (problems) => new BadInput(problems));
    return { url: await access.loginLink(url, credential), name, role };
  });
}
