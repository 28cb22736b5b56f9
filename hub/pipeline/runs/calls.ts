import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import type { CallAnswer } from '../../../schemas/records.ts';

/** Names a run's calls by tool, arguments and occurrence, so that parallel branches may finish in any order. */
export class CallKeys {
  readonly #occurrences = new Map<string, number>();

  next(tool: string, args: unknown): string {
    const question = `${tool}.${hash('sha256', stringify(args) ?? '', 'hex').slice(0, 24)}`;
    const occurrence = (this.#occurrences.get(question) ?? 0) + 1;
    this.#occurrences.set(question, occurrence);
    return `${question}.${occurrence}`;
  }
}

/** Gives the agent a recorded answer just as it got it the first time. */
export function relay(answer: CallAnswer): unknown {
  if (!('error' in answer)) return answer.result;
  throw answer.permanent ? new Refused(answer.error) : new Unavailable(answer.error);
}
