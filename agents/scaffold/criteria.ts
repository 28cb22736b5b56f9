import type { Line } from './sections.ts';
import { Phrases } from './vocabulary/index.ts';

/** One test to write. */
export interface Case {
  title: string;
  notes: string[];
}

export const MOST_NOTES = 12;

const DEMANDS = new Phrases(({ demands }) => demands);
const KEYWORDS = (['scenario', 'given', 'when', 'outcome', 'and'] as const).map((role) => ({
  role,
  words: new Phrases(({ gherkin }) => gherkin[role]),
}));
const BEFORE_NAME = /^\s?[\d一二三四五六七八九十]*\s?[:：.、-]\s*/;

/** A line's part in a scenario, and what follows its keyword. */
function stepOf(line: string) {
  const text = line.replaceAll('**', '');
  for (const { role, words } of KEYWORDS) {
    const rest = text.slice(words.opening(text)?.length);
    if (rest === text || (role === 'scenario' && !BEFORE_NAME.test(rest))) continue;
    return { role, text, rest: rest.replace(role === 'scenario' ? BEFORE_NAME : /^[\s:：,，]*/, '') };
  }
  return undefined;
}

/** Runs of Given, When and Then lines, named by their "Scenario:" or else by their outcome. */
function scenariosIn(lines: Line[]) {
  const runs: (Case & { outcome?: string; lines: Line[] })[] = [];
  let current: (typeof runs)[number] | undefined;
  for (const line of lines) {
    const step = stepOf(line.text);
    if (!step) {
      current = undefined;
      continue;
    }
    const { role, text, rest } = step;
    const startsAnother = current?.outcome !== undefined && (role === 'given' || role === 'when');
    if (!current || role === 'scenario' || startsAnother) {
      current = { title: role === 'scenario' ? rest : '', notes: [], lines: [] };
      runs.push(current);
    }
    current.lines.push(line);
    if (role !== 'scenario') current.notes.push(text);
    if (role === 'outcome') current.outcome ??= rest;
  }
  // A lone "Then" is prose, or the last of some steps.
  return runs.flatMap(({ title, outcome, notes, lines }) =>
    outcome === undefined || lines.length < 2 ? [] : { title: title || outcome, notes, lines },
  );
}

/** Each item is a case, and what is indented below it are its notes. Without a list, each line is one. */
function itemsIn(lines: Line[]): Case[] {
  const items = lines.filter(({ indent }) => indent !== undefined);
  const outermost = items[0]?.indent ?? 0;
  const cases: Case[] = [];
  for (const { text, indent = 0 } of items.length > 0 ? items : lines) {
    if (indent > outermost) cases.at(-1)?.notes.push(text);
    else cases.push({ title: text, notes: [] });
  }
  return cases;
}

export function criteriaIn(lines: Line[]): Case[] {
  const relevant = lines.filter(({ topic }) => topic !== 'other' && topic !== 'steps');
  const scenarios = scenariosIn(relevant);
  const taken = new Set(scenarios.flatMap(({ lines }) => lines));
  const rest = relevant.filter((line) => !taken.has(line));
  const listed = rest.filter(
    ({ topic, indent }) => topic === 'criteria' && (taken.size === 0 || indent !== undefined),
  );
  const implied = rest.filter(
    ({ topic, text, indent, isCheckbox }) =>
      topic === undefined && (isCheckbox || (indent !== undefined && DEMANDS.isIn(text))),
  );
  return [...scenarios, ...itemsIn(listed.length > 0 ? listed : implied)];
}

/** For want of a list: what is expected, or else the sentences that say what should be. */
export function wishesIn(lines: Line[]): Case[] {
  const expected = lines.filter(({ topic }) => topic === 'expected');
  if (expected.length > 0) return itemsIn(expected);
  return lines
    .filter(({ topic }) => topic === undefined)
    .flatMap(({ text }) => text.split(/(?<=[.!?])\s|(?<=[。！？；])/))
    .filter((sentence) => sentence.length <= 160 && !/[?？]$|\b(I|we)\b|我/i.test(sentence))
    .filter((sentence) => DEMANDS.isIn(sentence))
    .map((title) => ({ title, notes: [] }));
}
