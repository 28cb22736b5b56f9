import { z } from 'zod';
import { NotFound, Refused, Unavailable } from '../../../schemas/errors.ts';
import { HttpClient, type HttpOptions, type HttpRequest, type Streamed } from '../http/client.ts';
import { type Answer, errorFor, retryAfterMs, timeOf } from '../http/failure.ts';

const PER_PAGE = 100;
const MOST_PAGES = 300;
const USUAL_PAUSE_MS = 60_000;

type Query = HttpRequest['query'];

interface Scope {
  path?: string;
  signal?: AbortSignal;
  /** Sends a request with the Authorization header that it needs. */
  authorize?<Result>(send: (authorization: string) => Promise<Result>): Promise<Result>;
}

/** GitHub also says "slow down" with 403 and 422, which would otherwise count as final. */
function rateLimitOf(service: string, answer: Answer): Error | undefined {
  const { status, headers, text } = answer;
  if (![403, 422, 429].includes(status)) return undefined;
  const header = (name: string) => headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`];
  const isSpent = status !== 422 && header('remaining') === '0';
  const asked = retryAfterMs(answer);
  const saysSo = /rate limit|secondary rate|abuse detection|submitted too quickly/i.test(text);
  if (status !== 429 && !isSpent && !saysSo && asked === undefined) return undefined;

  const untilReset = isSpent ? Math.max(1000, Number(header('reset')) * 1000 - timeOf(answer)) : undefined;
  return new Unavailable(`${service} answered ${status}: its rate limit is reached`, {
    retryAfterMs: asked ?? (untilReset || USUAL_PAUSE_MS),
  });
}

/** GitHub sends the old name of a repository on to its id. */
function renameOf(service: string, { status, headers }: Answer): Error | undefined {
  if (![301, 307].includes(status) || !/\/repositories\/\d+/.test(String(headers.location))) return undefined;
  return new Refused(
    `${service} answered ${status}: the repository was renamed or moved; set repo.name to its new name`,
  );
}

const failureOf = (service: string, answer: Answer): Error =>
  rateLimitOf(service, answer) ??
  Object.assign(renameOf(service, answer) ?? errorFor(service, answer), { answered: answer.status });

/** Whether this is the failure of a call that the forge answered with that status. */
export const wasAnswered = (error: unknown, status: number): boolean =>
  error instanceof Error && 'answered' in error && error.answered === status;

const hasMore = ({ headers }: Answer, seen: number): boolean =>
  /rel="?next/.test(String(headers.link)) ||
  Boolean(headers['x-next-page']) ||
  seen < Number(headers['x-total-count']);

/** A forge's REST API, or a part of it. */
export class Rest {
  private constructor(
    private readonly http: HttpClient,
    private readonly scope: Scope,
  ) {}

  static at(options: HttpOptions): Rest {
    const http = new HttpClient({ ...options, errorFor: (answer) => failureOf(options.service, answer) });
    return new Rest(http, {});
  }

  within(scope: Scope): Rest {
    return new Rest(this.http, { ...this.scope, ...scope });
  }

  send(request: HttpRequest): Promise<Answer> {
    return this.#inScope(request, (scoped) => this.http.send(scoped));
  }

  stream(request: HttpRequest): Promise<Streamed> {
    return this.#inScope(request, (scoped) => this.http.stream(scoped));
  }

  #inScope<Result>(request: HttpRequest, call: (scoped: HttpRequest) => Promise<Result>): Promise<Result> {
    const { path = '', signal, authorize } = this.scope;
    const send = (authorization?: string) =>
      call({
        ...request,
        path: path + (request.path ?? ''),
        headers: authorization ? { authorization } : {},
        signal,
      });
    return authorize ? authorize(send) : send();
  }

  async get<Schema extends z.ZodType>(schema: Schema, path: string, query?: Query) {
    return this.http.parse(schema, await this.send({ path, query }));
  }

  async post<Schema extends z.ZodType>(schema: Schema, path: string, json: object) {
    return this.http.parse(schema, await this.send({ method: 'POST', path, json }));
  }

  list<Item>(item: z.ZodType<Item>, path: string, query?: Query): AsyncIterable<Item> {
    return this.pages(z.array(item), path, query);
  }

  /** Asks for each page by its number, so that no URL from an answer is ever called. */
  async *pages<Item>(items: z.ZodType<Item[]>, path: string, query?: Query): AsyncIterable<Item> {
    let seen = 0;
    for (let page = 1; page <= MOST_PAGES; page++) {
      // Gitea calls the page size `limit`.
      const answer = await this.send({
        path,
        query: { per_page: PER_PAGE, limit: PER_PAGE, ...query, page },
      });
      const found = this.http.parse(items, answer);
      yield* found;
      seen += found.length;
      if (found.length === 0 || !hasMore(answer, seen)) return;
    }
    throw new Refused(`the forge's list at ${path} has more than ${MOST_PAGES} pages`);
  }
}

/** Users write the API's base with or without its last part, such as /api/v4. */
export function apiBase(url: string, ending: string): string {
  const base = url.replace(/\/$/, '');
  return base.endsWith(ending) ? base : base + ending;
}

export async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

export async function first<Item>(items: AsyncIterable<Item>, matches: (item: Item) => boolean) {
  for await (const item of items) if (matches(item)) return item;
  return undefined;
}

/** For `catch`, where "there is none" is an answer. */
export function ifMissing(error: unknown): undefined {
  if (error instanceof NotFound) return undefined;
  throw error;
}

/** For `catch`, where we can do without what was refused. */
export function ifRefused(error: unknown): undefined {
  if (error instanceof Refused) return undefined;
  throw error;
}
