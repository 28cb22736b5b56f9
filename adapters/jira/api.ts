import { z } from 'zod';
import { Forbidden, NotFound, Refused, Unauthenticated, Unavailable } from '../../schemas/errors.ts';
import { HttpClient, type HttpRequest } from '../kit/http/client.ts';
import { type Answer, errorFor, retryAfterMs, timeOf } from '../kit/http/failure.ts';
import { authorizationOf } from '../kit/http/login.ts';
import { browseUrl, FIELDS, Issue, idOf, User } from './issue.ts';
import type { JiraSettings } from './settings.ts';

const PAGE_SIZE = 50;

const SearchPage = z.object({
  issues: z.array(Issue),
  nextPageToken: z.string().nullish(),
  total: z.number().optional(),
});
type SearchPage = z.infer<typeof SearchPage>;

/** A value within JQL. */
export const quoted = (value: string) => JSON.stringify(value);

export const issuePath = (key: string) => `rest/api/2/issue/${encodeURIComponent(key)}`;

/** With a bad token Jira goes on as nobody wherever it can: a search finds nothing, and no issue exists. */
function loginError({ headers }: Answer): Error | undefined {
  const reason = String(headers['x-seraph-loginreason']).match(
    /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/,
  )?.[0];
  return reason ? new Unauthenticated(`Jira did not accept the token (${reason})`) : undefined;
}

function jiraError(answer: Answer): Error | undefined {
  const { message } = errorFor('Jira', answer);
  if (answer.status === 401) return new Unauthenticated(message);
  if (answer.status === 403) return new Forbidden(message);
  if (answer.status !== 429 || retryAfterMs(answer) !== undefined) return undefined;
  const untilReset = Date.parse(String(answer.headers['x-ratelimit-reset'])) - timeOf(answer);
  return new Unavailable(message, { retryAfterMs: untilReset > 0 ? untilReset : undefined });
}

class JiraHttp extends HttpClient {
  override async send(request: HttpRequest): Promise<Answer> {
    const answer = await super.send(request);
    const error = loginError(answer);
    if (error) throw error;
    return answer;
  }
}

/** Version 2 of the REST API, which Cloud and Data Center share but for search. */
export class JiraApi {
  readonly http: HttpClient;
  readonly siteUrl: string;
  #me: User | undefined;
  #isCloud: boolean | undefined;

  constructor({ user, token, siteUrl, ...settings }: JiraSettings & { url: string; token: string }) {
    const headers = () => ({ ...authorizationOf({ user, token }), accept: 'application/json' });
    this.http = new JiraHttp({
      ...settings,
      service: 'Jira',
      headers,
      errorFor: (answer) => loginError(answer) ?? jiraError(answer),
    });
    this.siteUrl = siteUrl ?? settings.url;
  }

  urlOf(key: string): string {
    return browseUrl(this.siteUrl, key);
  }

  async me(signal?: AbortSignal): Promise<User> {
    this.#me ??= await this.http.json(User, { path: 'rest/api/2/myself', signal });
    return this.#me;
  }

  /** Tells who is known to be another than our account. A token that may not ask has only the marker to go by. */
  async strangers(signal: AbortSignal): Promise<(user: User | undefined) => boolean> {
    const me = idOf(await this.me(signal).catch(unless(Refused)));
    return (user) => me !== undefined && user !== undefined && idOf(user) !== me;
  }

  /** Unlike search, this shows every write at once. Jira answers alike for a missing issue and a hidden one. */
  issue(key: string, signal: AbortSignal): Promise<Issue | undefined> {
    return this.http
      .json(Issue, { path: issuePath(key), query: { fields: FIELDS }, signal })
      .catch(unless(NotFound));
  }

  async *search(jql: string, limit: number, signal?: AbortSignal): AsyncIterable<Issue> {
    let page: SearchPage | undefined;
    for (let seen = 0; seen < limit; ) {
      const query = { jql, fields: FIELDS, maxResults: Math.min(PAGE_SIZE, limit - seen) };
      page = await this.#searchPage(
        query,
        { startAt: seen, nextPageToken: page?.nextPageToken ?? undefined },
        signal,
      );
      yield* page.issues.slice(0, limit - seen);
      seen += page.issues.length;
      if (page.issues.length === 0 || (!page.nextPageToken && seen >= (page.total ?? 0))) return;
    }
  }

  /** Each product lacks the other's search, so the first answer tells which this is. */
  async #searchPage(
    query: Record<string, string | number>,
    { startAt, nextPageToken }: { startAt: number; nextPageToken: string | undefined },
    signal: AbortSignal | undefined,
  ): Promise<SearchPage> {
    const ask = async (isCloud: boolean) => {
      const request = isCloud
        ? { path: 'rest/api/3/search/jql', query: { ...query, nextPageToken } }
        : { path: 'rest/api/2/search', query: { ...query, startAt } };
      const page = await this.http.json(SearchPage, { ...request, signal });
      this.#isCloud = isCloud;
      return page;
    };
    if (this.#isCloud !== undefined) return ask(this.#isCloud);
    return ask(true).catch(async (error: unknown) => {
      const page = error instanceof Refused && (await ask(false).catch(unless(NotFound)));
      if (!page) throw error;
      return page;
    });
  }
}

/** For `catch`: one kind of error means that there is nothing, and the others pass. */
export const unless =
  (kind: typeof Refused) =>
  (error: unknown): undefined => {
    if (!(error instanceof kind)) throw error;
  };
