import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { messageOf, Refused, UsageError } from '../schemas/errors.ts';

export interface Login {
  url: string;
  token: string;
  /** For a hub that asks for one: a client certificate and its key, in PEM. */
  certificate?: string;
  /** The authority of the hub's certificate, in PEM, if Node.js does not know it. */
  authority?: string;
}

/** No hub is running where the login or the config says. */
export class NoHub extends UsageError {}

export type Method = 'GET' | 'POST' | 'DELETE';
export type Input = Record<string, unknown>;

/** The API of a running hub. Node's own HTTP client keeps quick commands quick, and follows no redirect. */
export class HubApi {
  constructor(readonly login: Login) {}

  async call<Result>(method: Method, path: string, input: Input = {}, signal?: AbortSignal): Promise<Result> {
    return JSON.parse(await text(await this.request(method, `/api${path}`, input, signal)));
  }

  stream(method: Method, path: string, input: Input = {}): Promise<IncomingMessage> {
    return this.request(method, `/api${path}`, input);
  }

  async request(method: Method, path: string, input: Input, signal?: AbortSignal): Promise<IncomingMessage> {
    const { token, certificate, authority } = this.login;
    const url = new URL(this.login.url.replace(/\/$/, '') + path);
    const hasBody = method === 'POST';
    for (const [name, value] of Object.entries(hasBody ? {} : input))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const headers = {
      authorization: `Bearer ${token}`,
      // `/mcp` refuses a client that does not name both.
      accept: 'application/json, text/event-stream, */*',
      ...(hasBody && { 'content-type': 'application/json' }),
    };

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(
        url,
        { method, headers, signal, cert: certificate, key: certificate, ca: authority },
        resolve,
      )
        .on('error', (error) =>
          reject(
            new NoHub(
              `No hub answers at ${url.origin} (${messageOf(error)}). Start it with "signalbox serve".`,
            ),
          ),
        )
        .end(hasBody ? JSON.stringify(input) : undefined);
    });
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;

    const body = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    const reason = isJson ? JSON.parse(body).error : `${url.origin} answered ${statusCode}`;
    throw statusCode === 400 || statusCode === 401 ? new UsageError(reason) : new Refused(reason);
  }
}
