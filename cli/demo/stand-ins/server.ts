import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { ZodError } from 'zod';
import { messageOf } from '../../../schemas/errors.ts';

export interface StandInRequest {
  method: string;
  /** Still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  text: string;
  /** Undefined unless the body is JSON. Parse it with Zod: a mismatch is answered with 400. */
  json: unknown;
}

export interface StandInResponse {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
}

/** `param('id')` gives the decoded `:id` of the route. */
type Handler = (
  request: StandInRequest & { param(name: string): string },
) => StandInResponse | Promise<StandInResponse>;

/** Keyed by method and path, such as `GET /issue/:key/comment`. The first match answers. */
export type Routes = Record<string, Handler>;

export type Fault = '502-before-storing' | '502-after-storing' | 'rate-limited' | 'forbidden' | 'down';

export interface StandIn {
  url: string;
  requests: StandInRequest[];
  /** Assign it to choose, for each request, what goes wrong. */
  fault(request: StandInRequest): Fault | undefined;
  close(): Promise<void>;
}

export interface StandInOptions {
  routes: Routes;
  /** Runs before every route. Throw a `Rejection` to refuse the request, such as for bad credentials. */
  guard?(request: StandInRequest): void;
}

/** Thrown by a route to answer with an error. */
export class Rejection extends Error {
  constructor(
    readonly status: number,
    readonly json: unknown,
    readonly headers?: Record<string, string>,
  ) {
    super(`answered ${status}`);
  }
}

const BAD_GATEWAY: StandInResponse = { status: 502, text: '<html><body>502 Bad Gateway</body></html>' };
const FORBIDDEN: StandInResponse = { status: 403, json: { message: 'Resource not accessible' } };
const RATE_LIMITED: StandInResponse = { status: 429, headers: { 'retry-after': '1' } };

/** The base of a stand-in for a service that cannot run locally: a loopback server on a free port. */
export async function startStandIn(options: StandInOptions): Promise<StandIn> {
  const server = createServer(async (incoming, outgoing) => {
    const response = await read(incoming).then(respond, () => undefined);
    if (!response) return outgoing.destroy();
    const { status = 200, headers, json, text } = response;
    const type = json === undefined ? {} : { 'content-type': 'application/json' };
    return outgoing.writeHead(status, { ...type, ...headers }).end(text ?? JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const standIn: StandIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    fault: () => undefined,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };

  async function respond(request: StandInRequest): Promise<StandInResponse | undefined> {
    standIn.requests.push(request);
    const fault = standIn.fault(request);
    if (fault === 'down') return undefined;
    if (fault === 'forbidden') return FORBIDDEN;
    if (fault === 'rate-limited') return RATE_LIMITED;
    if (fault === '502-before-storing') return BAD_GATEWAY;
    const response = await route(options, request).catch(responseToError);
    return fault === '502-after-storing' ? BAD_GATEWAY : response;
  }

  return standIn;
}

async function read(incoming: IncomingMessage): Promise<StandInRequest> {
  const { method = 'GET', url = '/', headers } = incoming;
  const { pathname: path, searchParams: query } = new URL(url, 'http://127.0.0.1');
  const body = await text(incoming);
  const json: unknown = body && headers['content-type']?.includes('json') ? JSON.parse(body) : undefined;
  return { method, path, query, headers, text: body, json };
}

async function route({ routes, guard }: StandInOptions, request: StandInRequest): Promise<StandInResponse> {
  guard?.(request);
  const actual = `${request.method} ${request.path}`.split('/');
  for (const [pattern, handle] of Object.entries(routes)) {
    const parts = pattern.split('/');
    if (parts.length !== actual.length) continue;
    if (!parts.every((part, index) => part.startsWith(':') || part === actual[index])) continue;
    return handle({
      ...request,
      param: (name) => decodeURIComponent(actual[parts.indexOf(`:${name}`)] ?? ''),
    });
  }
  return { status: 404, json: { message: 'Not Found' } };
}

function responseToError(error: unknown): StandInResponse {
  if (error instanceof Rejection) return { status: error.status, json: error.json, headers: error.headers };
  return { status: error instanceof ZodError ? 400 : 500, json: { message: messageOf(error) } };
}
