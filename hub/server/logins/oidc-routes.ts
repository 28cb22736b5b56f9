import { serialize } from 'cookie';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { LoginFailure } from '../../../schemas/api/access.ts';
import type { OidcSettings } from '../../../schemas/config/access.ts';
import { messageOf, Unauthenticated, UsageError } from '../../../schemas/errors.ts';
import type { Access } from '../../policy/access/access.ts';
import { cookieIn } from '../../policy/access/browser.ts';
import type { Setup } from '../../policy/setup.ts';
import { OidcProvider } from './oidc.ts';
import { logIn } from './session-routes.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
}

const PATH = '/auth/oidc';
const ATTEMPT_SECONDS = 600;

/** A path of the console. `//host` and `/\host` would lead a browser elsewhere. */
const OwnPath = z
  .string()
  .regex(/^\/(?![/\\])[!-~]{0,1000}$/)
  .catch('/');
const Attempt = z.object({ state: z.string(), verifier: z.string(), next: OwnPath });

export function oidcRoutes(parts: Parts, settings: OidcSettings, app: FastifyInstance): void {
  const { publicUrl } = parts.setup.config;
  if (!publicUrl)
    throw new UsageError('access.oidc needs publicUrl, to which the provider sends people back.');
  const provider = new OidcProvider(settings, new URL(`${PATH}/callback`, publicUrl).href);
  const secure = publicUrl.startsWith('https:');
  const cookieName = `${parts.access.cookieName}_login`;

  // Lax, because it must come back with the provider's redirect.
  const attemptCookie = (value: string, maxAge: number) =>
    serialize(cookieName, value, { path: PATH, httpOnly: true, sameSite: 'lax', secure, maxAge });

  function turnAway(reply: FastifyReply, error: unknown) {
    const failure: LoginFailure = error instanceof Unauthenticated ? 'no_role' : 'provider';
    // The provider's own word for it, such as `invalid_client`.
    const answer = z.object({ error: z.string() }).safeParse(error).data?.error;
    parts.log.warn({ reason: parts.setup.redact(messageOf(error)), answer }, 'A login by OIDC failed');
    return reply.redirect(`/login?failed=${failure}`);
  }

  app.get<{ Querystring: { next?: unknown } }>(PATH, async ({ query }, reply) => {
    try {
      const { url, ...attempt } = await provider.begin();
      const value = JSON.stringify({ ...attempt, next: OwnPath.parse(query.next) });
      return reply.header('set-cookie', attemptCookie(value, ATTEMPT_SECONDS)).redirect(url);
    } catch (error) {
      return turnAway(reply, error);
    }
  });

  app.get(`${PATH}/callback`, async ({ headers, url }, reply) => {
    reply.header('set-cookie', attemptCookie('', 0));
    try {
      const cookie = cookieIn(headers, cookieName);
      if (!cookie) throw new Error('the login took too long, or did not begin at publicUrl in this browser');
      const { next, ...attempt } = Attempt.parse(JSON.parse(cookie));
      await logIn(parts, await provider.finish(new URL(url, publicUrl).search, attempt), reply, secure);
      return reply.redirect(next);
    } catch (error) {
      return turnAway(reply, error);
    }
  });
}
