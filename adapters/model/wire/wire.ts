import type { z } from 'zod';
import { Refused } from '../../../schemas/errors.ts';

/** What LangChain leaves out of an API's requests and answers. */
export interface Wire {
  /** `states` has an entry for each tool call in the request, in order. */
  mend(request: unknown, states: (string | undefined)[]): unknown;
  read(answer: unknown, request: unknown): Reading;
}

export interface Reading {
  /** It stopped at the limit on output. */
  isCutOff: boolean;
  calls: { id?: string | null; state?: string }[];
}

/**
 * A provider refuses a signature that has changed, and in base64 one may look like a secret to be masked.
 * There is none to hide: the model saw only masked text.
 */
export const packState = (value: unknown): string => Buffer.from(JSON.stringify(value)).toString('hex');

export function unpackState<Schema extends z.ZodType>(schema: Schema, state: string): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(Buffer.from(state, 'hex').toString()));
  } catch {
    throw new Refused("a tool call's state is not one that this model gave");
  }
}
