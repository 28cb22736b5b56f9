import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { Duration, HttpUrl } from '../../../schemas/config/values.ts';
import { codeOf, messageOf, Refused, Unavailable } from '../../../schemas/errors.ts';
import { parseOr } from '../../../schemas/parse.ts';
import { VERSION } from '../../../schemas/version.ts';
import { type Answer, errorFor } from './failure.ts';

const USUAL_TIMEOUT_MS = 30_000;
const USUAL_MAX_BYTES = 32 * 1024 * 1024;
const ERROR_BYTES = 16 * 1024;

/** The settings that every connection which calls out has. Spread them into the adapter's own. */
export const httpSettings = {
  url: HttpUrl.optional().describe(
    "The service's root, and the only place that its credential goes to. Without one the connection only receives",
  ),
  caFile: z.string().optional().describe('A private certificate authority, trusted beside the usual ones'),
  timeout: Duration.optional().describe('How long the service may be silent. 30s unless set'),
};

export interface HttpOptions {
  /** Names the service in errors. */
  service: string;
  url: string;
  caFile?: string;
  timeout?: number;
  /** Sent with every request, which is only ever to `url`'s own origin. */
  headers?(): Record<string, string> | Promise<Record<string, string>>;
  /** For a service whose refusals need reading, such as a rate limit that comes as 403. */
  errorFor?(answer: Answer): Error | undefined;
}

export interface HttpRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Appended to the base URL as it is, so escape what goes into it. */
  path?: string;
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  json?: unknown;
  form?: Record<string, string>;
  body?: string;
  /** Statuses that are no failure, beside 2xx. Redirects are never followed. */
  accept?: number[];
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface Streamed extends Omit<Answer, 'text'> {
  body: AsyncIterable<Buffer>;
}

/** The one way out to a service. It honours HTTPS_PROXY and NO_PROXY, and fails with `Refused` or `Unavailable`. */
export class HttpClient {
  readonly #base: URL;
  #dispatcher: Promise<Dispatcher> | undefined;

  constructor(private readonly options: HttpOptions) {
    this.#base = new URL(options.url);
  }

  /** The caller must read `body` to its end, or break out of it. */
  async stream(request: HttpRequest): Promise<Streamed> {
    const { statusCode: status, headers, body } = await this.#dispatch(request);
    const answer = { status, headers, body: this.#chunks(body) };
    if ((status >= 200 && status < 300) || request.accept?.includes(status)) return answer;

    const failure = { status, headers, text: (await readUpTo(answer.body, ERROR_BYTES)).toString() };
    throw this.options.errorFor?.(failure) ?? errorFor(this.options.service, failure);
  }

  async send(request: HttpRequest): Promise<Answer> {
    const { body, ...answer } = await this.stream(request);
    const { maxBytes = USUAL_MAX_BYTES } = request;
    const bytes = await readUpTo(body, maxBytes);
    if (bytes.length > maxBytes)
      throw new Refused(`${this.options.service} answered with more than ${maxBytes} bytes`);
    return { text: bytes.toString(), ...answer };
  }

  async json<Schema extends z.ZodType>(schema: Schema, request: HttpRequest): Promise<z.output<Schema>> {
    return this.parse(schema, await this.send(request));
  }

  /** A proxy's page in place of the answer is a temporary failure, and says nothing of whether a write happened. */
  parse<Schema extends z.ZodType>(schema: Schema, { text }: Answer): z.output<Schema> {
    const unexpected = (problem: string) =>
      new Unavailable(`${this.options.service} gave an unexpected answer: ${problem}`);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      throw unexpected('it is not JSON');
    }
    return parseOr(schema, value, unexpected);
  }

  async #dispatch({ method = 'GET', signal, ...request }: HttpRequest): Promise<Dispatcher.ResponseData> {
    const { body, type } = encode(request);
    const path = this.#pathOf(request);
    const headers = {
      'user-agent': `signalbox/${VERSION}`,
      ...(type && { 'content-type': type }),
      ...(await this.options.headers?.()),
      ...request.headers,
    };
    this.#dispatcher ??= createDispatcher(this.options);
    const dispatcher = await this.#dispatcher;
    const answer = dispatcher.request({ origin: this.#base.origin, path, method, headers, body, signal });
    return unlessAborted(answer, signal).catch((error: unknown) => {
      throw this.#unreachable(error);
    });
  }

  #pathOf({ path, query }: HttpRequest): string {
    const { origin, pathname, search } = this.#base;
    if (!path && !query) return pathname + search;

    const root = pathname.replace(/\/$/, '');
    const url = new URL(`${origin}${root}/${(path ?? '').replace(/^\//, '')}`);
    if (!url.pathname.startsWith(`${root}/`))
      throw new Refused(`the path leaves ${this.options.service}'s configured URL`);
    for (const [name, value] of Object.entries(query ?? {}))
      if (value !== undefined) url.searchParams.append(name, String(value));
    return url.pathname + url.search;
  }

  async *#chunks(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    try {
      yield* body;
    } catch (error) {
      throw this.#unreachable(error);
    }
  }

  #unreachable(cause: unknown): Unavailable {
    return new Unavailable(
      `${this.options.service} could not be reached: ${messageOf(cause) || codeOf(cause)}`,
      { cause },
    );
  }
}

async function createDispatcher({ caFile, timeout = USUAL_TIMEOUT_MS }: HttpOptions): Promise<Dispatcher> {
  const { EnvHttpProxyAgent, Pool } = await import('undici');
  const tls = caFile ? { ca: [...rootCertificates, readFileSync(caFile, 'utf8')] } : {};
  // Timeouts that are given to the agent itself do not reach its connections to a proxy.
  const pool = (origin: string | URL, options: object) =>
    new Pool(origin, { ...options, headersTimeout: timeout, bodyTimeout: timeout });
  return new EnvHttpProxyAgent({
    // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded instead.
    proxyTunnel: false,
    connect: tls,
    requestTls: tls,
    factory: pool,
    clientFactory: pool,
  });
}

/** Undici heeds a signal only once it has a connection. */
function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal?.reason);
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
    work.finally(() => signal?.removeEventListener('abort', giveUp)).then(resolve, reject);
  });
}

function encode({ json, form, body }: HttpRequest): { body?: string; type?: string } {
  if (json !== undefined) return { body: JSON.stringify(json), type: 'application/json' };
  if (form) return { body: new URLSearchParams(form).toString(), type: 'application/x-www-form-urlencoded' };
  return { body };
}

/** Stops reading as soon as there is more than `limit`. */
async function readUpTo(body: AsyncIterable<Buffer>, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > limit) break;
  }
  return Buffer.concat(chunks);
}
