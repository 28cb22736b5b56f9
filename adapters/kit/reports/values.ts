import { BadInput } from '../../../schemas/errors.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Outcome } from './tally.ts';

// Reports are read without Zod, so that `signalbox explain` need not load it.
export type Fields = Record<string, unknown>;
export const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
export const fields = (value: unknown): Fields => (isFields(value) ? value : {});
export const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);
export const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const count = (value: unknown): number =>
  Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0;

/** The texts among `values`, which may also be lists of them. */
export const texts = (...values: unknown[]): string[] => values.flat().flatMap((value) => text(value) || []);

/** Reads a format's words for how a test ended. An unknown word is refused, never taken for a pass. */
export function statuses(words: Partial<Record<Outcome, string[]>>): (status: unknown) => Outcome {
  const outcomes = new Map(
    Object.entries(words).flatMap(([outcome, all]) => all.map((word) => [word, outcome as Outcome])),
  );
  return (status) => {
    const outcome = outcomes.get(text(status)?.toLowerCase() ?? '');
    if (outcome) return outcome;
    throw new BadInput(`a test has the unknown status ${oneLine(JSON.stringify(status ?? null), 40)}`);
  };
}

/** .NET's runners repeat the class in a test's name. */
export const withoutClass = (name: string, class_name: string): string =>
  name.startsWith(`${class_name}.`) ? name.slice(class_name.length + 1) : name;

/** A test's parameters may hold dots of their own. */
export function splitName(qualified: string): { class_name: string; name: string } {
  const dot = qualified.lastIndexOf('.', qualified.search(/[[(\s]|$/));
  return { class_name: qualified.slice(0, Math.max(0, dot)), name: qualified.slice(dot + 1) };
}

/** Folders are left out of a test's identity: they hold the workspace, which differs from build to build. */
export const fileName = (path = ''): string => path.split(/[/\\]/).at(-1) ?? '';
