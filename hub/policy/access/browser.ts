import type { IncomingHttpHeaders } from 'node:http';
import { parse } from 'cookie';
import { Forbidden } from '../../../schemas/errors.ts';

export const cookieIn = (headers: IncomingHttpHeaders, name: string): string | undefined =>
  parse(headers.cookie ?? '')[name];

function isFromOwnPage(headers: IncomingHttpHeaders, publicUrl: string | undefined): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  // Browsers send this over HTTPS and to loopback. `none` is an address that the user typed.
  if (site) return site === 'same-origin' || site === 'none';
  if (origin === undefined) return true;
  return [`http://${host}`, `https://${host}`, publicUrl && new URL(publicUrl).origin].includes(origin);
}

/** SameSite lets a cookie through from another port or a sibling domain, so the origin is checked as well. */
export function requireOwnPage(headers: IncomingHttpHeaders, publicUrl: string | undefined): void {
  if (!isFromOwnPage(headers, publicUrl)) throw new Forbidden('a login works only from the console itself');
}
