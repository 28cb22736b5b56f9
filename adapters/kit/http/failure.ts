import { NotFound, Refused, Unavailable } from '../../../schemas/errors.ts';
import { oneLine } from '../../../text/wording.ts';

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

const TEMPORARY = new Set([408, 409, 425, 429]);

/** The time by the service's own clock, from which to count the dates that it names. */
export const timeOf = ({ headers }: Answer): number => Date.parse(String(headers.date)) || Date.now();

/** `Retry-After` is either seconds or a date. */
export function retryAfterMs(answer: Answer): number | undefined {
  const value = String(answer.headers['retry-after']);
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - timeOf(answer);
  return ms >= 0 ? ms : undefined;
}

export function errorFor(service: string, answer: Answer): Error {
  const { status, text } = answer;
  const isPage = text.trimStart().startsWith('<');
  const message = `${service} answered ${status}${isPage || !text ? '' : `: ${oneLine(text, 500)}`}`;
  if (status >= 500 || TEMPORARY.has(status))
    return new Unavailable(message, { retryAfterMs: retryAfterMs(answer) });
  if (status === 404 || status === 410) return new NotFound(message);
  return new Refused(
    status < 400 ? `${message}, a redirect, which is never followed; correct the connection's url` : message,
  );
}
