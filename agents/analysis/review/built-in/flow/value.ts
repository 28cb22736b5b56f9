import type { Code } from './code.ts';

/** A part of a value that is not known until the code runs. */
export interface Hole {
  origin: 'request' | 'parameter' | 'unknown' | 'harmless';
  /** Where it was taken from the request. */
  line?: number;
  /** The last variable that held it alone. */
  name?: string;
  /** The last line on its way that the change added. */
  addedAt?: number;
}

export type Part = string | Hole;

/** What is known of a value, over all the ways that lead to it. */
export interface Value {
  /** What it reads as, in order. */
  parts: Part[];
  items?: Value[];
  fields?: Map<string, Value>;
  /** Where it comes from, with imports resolved, such as `child_process.exec`. */
  path?: string;
  /** For an object that a framework fills from the request: what its text members hold. */
  members?: Hole;
  /** The code has tested it, as against an allow-list. */
  isChecked?: boolean;
  /** The expression that it was assigned, in case it is later used as a condition. */
  definition?: Code;
}

export const HARMLESS: Value = { parts: [{ origin: 'harmless' }] };
export const UNKNOWN: Value = { parts: [{ origin: 'unknown' }] };
export const PARAMETER: Value = { parts: [{ origin: 'parameter' }] };

/** Bound the work on values that grow with every line. */
const MOST_PARTS = 200;
const MOST_ITEMS = 50;

export const constant = (text: string): Value => ({ parts: [text] });
export const fromRequest = (line: number): Value => ({ parts: [{ origin: 'request', line }] });
export const filledFromRequest = (line: number): Value => ({
  ...HARMLESS,
  members: { origin: 'request', line },
});

const isHole = (part: Part): part is Hole => typeof part !== 'string';
export const holesIn = (value?: Value): Hole[] => value?.parts.filter(isHole) ?? [];
export const requestDataIn = (value?: Value): Hole[] =>
  holesIn(value).filter(({ origin }) => origin === 'request');
export const isTainted = (value?: Value): boolean => requestDataIn(value).length > 0;

/** With `\0` for each hole. */
export const textOf = (value?: Value): string =>
  value?.parts.map((part) => (isHole(part) ? '\0' : part)).join('') ?? '';

function bounded(parts: Part[]): Part[] {
  if (parts.length <= MOST_PARTS) return parts;
  const matters = (part?: Part) => part !== undefined && isHole(part) && part.origin !== 'harmless';
  const kept = parts.filter(
    (part, at) => at < 10 || at === parts.length - 1 || matters(part) || matters(parts[at + 1]),
  );
  return kept.length <= MOST_PARTS
    ? kept
    : [...kept.slice(0, MOST_PARTS / 2), ...kept.slice(-MOST_PARTS / 2)];
}

export const joined = (values: Value[], separator?: string): Value => ({
  parts: bounded(values.flatMap(({ parts }, at) => (separator && at > 0 ? [separator, ...parts] : parts))),
});

export const listOf = (items: Value[]): Value => ({
  ...joined(items, ','),
  items: items.slice(0, MOST_ITEMS),
});

/** What the two start with alike, then the rest of each. */
function merged<Item>(first: Item[], second: Item[], between: Item[]): Item[] {
  const shared = first.findIndex((item, at) => item !== second[at]);
  if (shared < 0) return second;
  return shared === second.length ? first : [...first, ...between, ...second.slice(shared)];
}

/** A value that is one or the other. */
export function either(first: Value, second: Value): Value {
  if (first === second) return first;
  return {
    parts: bounded(merged(first.parts, second.parts, ['\n'])),
    items:
      (first.items || second.items) && merged(first.items ?? [], second.items ?? [], []).slice(0, MOST_ITEMS),
    fields: first.fields ?? second.fields,
    path: first.path ?? second.path,
    members: first.members ?? second.members,
    isChecked: first.isChecked && second.isChecked,
  };
}

/** The value with further facts about its holes, save those that it has from `old`. */
export function noting(value: Value, facts: Partial<Hole>, old?: Value): Value {
  const isNew = (part: Part): part is Hole =>
    isHole(part) && part.origin !== 'harmless' && !old?.parts.includes(part);
  const note = (each: Value): Value =>
    each.parts.some(isNew)
      ? { ...each, parts: each.parts.map((part) => (isNew(part) ? { ...part, ...facts } : part)) }
      : each;
  return value.items ? { ...note(value), items: value.items.map(note) } : note(value);
}
