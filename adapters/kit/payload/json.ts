import type { z } from 'zod';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import { parseOr } from '../../../schemas/parse.ts';
import { decode } from '../../../text/decode.ts';

export const DEEPEST_NESTING = 128;
const LONGEST_TEXT = 2 ** 20;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Runs before parsing, which would build the whole depth first. */
function checkNesting(text: string): void {
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (isInString) {
      if (code === BACKSLASH) at++;
      else if (code === QUOTE) isInString = false;
    } else if (code === QUOTE) isInString = true;
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if ((code === OPEN_ARRAY || code === OPEN_OBJECT) && ++depth > DEEPEST_NESTING) {
      throw new RangeError(`the JSON is nested deeper than ${DEEPEST_NESTING} levels`);
    }
  }
}

/** Every step copies an event's texts, so a huge one loses its middle. The webhook's own record has it whole. */
function withShortTexts(value: unknown): unknown {
  if (typeof value === 'string' && value.length > LONGEST_TEXT) {
    const [start, end] = [value.slice(0, LONGEST_TEXT / 2), value.slice(-LONGEST_TEXT / 2)];
    // Through bytes, since a slice would keep the whole text in memory.
    return Buffer.from(
      `${start}\n[… ${value.length - LONGEST_TEXT} characters left out …]\n${end}`,
    ).toString();
  }
  if (typeof value !== 'object' || value === null) return value;
  const fields = value as Record<string, unknown>;
  for (const key in fields) fields[key] = withShortTexts(fields[key]);
  return value;
}

export function readJson(bytes: Uint8Array): unknown {
  if (bytes.length === 0) throw new BadInput('the body is empty');
  try {
    const text = decode(bytes);
    checkNesting(text);
    const value: unknown = JSON.parse(text);
    return bytes.length > LONGEST_TEXT ? withShortTexts(value) : value;
  } catch (error) {
    if (error instanceof RangeError) throw new BadInput(error.message);
    throw new BadInput(`the body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

/** `what` completes "the body is not …". Schemas for other people's payloads name only the fields that we use. */
export function readAs<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
): z.output<Schema> {
  return parseOr(schema, value, (problems) => new BadInput(`the body is not ${what}: ${problems}`));
}
