import { z } from 'zod';
import { NotFound, Refused, Unavailable } from '../../schemas/errors.ts';
import { HttpClient, type HttpOptions, type HttpRequest } from '../kit/http/client.ts';
import { authorizationOf } from '../kit/http/login.ts';

const Outcome = z.object({
  ok: z.boolean(),
  error: z.string().default('unknown_error'),
  needed: z.string().optional(),
});

const TEMPORARY = new Set([
  'ratelimited',
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
]);
const GONE = new Set(['message_not_found', 'edit_window_closed']);
const ADVICE: Record<string, string> = {
  not_in_channel: 'invite the bot to the channel',
  channel_not_found: "check the channel's id, and invite the bot to it",
  invalid_auth: "check the connection's token",
};

function errorOf({ error, needed }: z.infer<typeof Outcome>): Error {
  const advice = needed ? `give the app the scope ${needed}` : ADVICE[error];
  const message = `Slack answered ${error}${advice ? `; ${advice}` : ''}`;
  if (TEMPORARY.has(error)) return new Unavailable(message);
  return GONE.has(error) ? new NotFound(message) : new Refused(message);
}

/** Slack's Web API, which reports most failures in the body of a 200. */
export class SlackApi {
  readonly #http: HttpClient;

  constructor(options: Pick<HttpOptions, 'url' | 'caFile' | 'timeout'>, token: string) {
    this.#http = new HttpClient({
      ...options,
      service: 'Slack',
      headers: () => authorizationOf({ token }),
    });
  }

  async call<Schema extends z.ZodType>(
    name: string,
    schema: Schema,
    request: HttpRequest,
  ): Promise<z.output<Schema>> {
    const answer = await this.#http.send({ method: request.query ? 'GET' : 'POST', path: name, ...request });
    const outcome = this.#http.parse(Outcome, answer);
    if (!outcome.ok) throw errorOf(outcome);
    return this.#http.parse(schema, answer);
  }
}
