import type { IssueCreatedEvent } from '../../schemas/events.ts';
import { parseFrames } from '../analysis/stack-trace.ts';
import { type Case, criteriaIn, MOST_NOTES, wishesIn } from './criteria.ts';
import { type Line, linesOf, type Topic } from './sections.ts';
import { Phrases } from './vocabulary/index.ts';

type Issue = IssueCreatedEvent['issue'];

export interface Ticket {
  key: string;
  summary: string;
  /** Summary and description. */
  text: string;
  /** Its description's lines, without code and headings. */
  lines: Line[];
  /** A `request` asks for a person's help. */
  kind: 'bug' | 'feature' | 'request' | 'other';
  /** It is never quoted outside itself, not even to a model. */
  restricted: boolean;
  cases: Case[];
  /** What its author would have to add. */
  questions: string[];
  isVague: boolean;
}

const MOST_CASES = 20;
const LONGEST_READ = 50_000;
const BUG_QUESTIONS = [
  'Which steps reproduce it?',
  'What should happen, and what happens instead? Paste any error message.',
];
const OTHER_QUESTIONS = ['How will one know that it is done? List that under "Acceptance criteria".'];

const TYPES = (['bug', 'feature', 'request'] as const).map((kind) => ({
  kind,
  names: new Phrases(({ types }) => types[kind]),
}));
const CIRCUMSTANCES = new Phrases(({ circumstances }) => circumstances);
/** Code, a call, a quotation, an address or a figure. */
const PARTICULAR = /[`"“「\d]|\w\(|\/\w|(?<!\w)--?[a-z]/;

const textsUnder = (wanted: Topic, lines: Line[]) =>
  lines.filter(({ topic }) => topic === wanted).map(({ text }) => text);

function kindOf({ kind = '' }: Issue, lines: Line[]): Ticket['kind'] {
  const has = (topic: Topic) => textsUnder(topic, lines).length > 0;
  const declared = TYPES.find(({ names }) => names.isIn(kind))?.kind;
  if (has('steps') || (declared !== 'feature' && has('expected') && has('actual'))) return 'bug';
  return declared ?? (/incident/i.test(kind) ? 'bug' : 'other');
}

function reproductionIn(lines: Line[]): string[] {
  const unheaded = lines.filter(({ topic, isNumbered }) => !topic && isNumbered).map(({ text }) => text);
  const steps = [textsUnder('steps', lines), textsUnder('procedure', lines), unheaded].find(
    ({ length }) => length > 0,
  );
  const labelled = (label: string, topic: Topic) =>
    textsUnder(topic, lines)
      .slice(0, 1)
      .map((text) => `${label}: ${text}`);
  return [
    ...(steps ?? []).slice(0, MOST_NOTES - 2).map((step, index) => `${index + 1}. ${step}`),
    ...labelled('Expected', 'expected'),
    ...labelled('Actual', 'actual'),
  ];
}

/** In letters of English. A Chinese character says as much as about three. */
const lengthOf = (text: string) => text.replace(/[\p{sc=Han}\p{sc=Hangul}]/gu, '...').length;

const proseOf = (lines: Line[]) => lines.map(({ text }) => text).join('\n');

const isDetailed = (description: string, lines: Line[]) =>
  lengthOf(proseOf(lines)) > 200 ||
  /```|~~~/.test(description) ||
  parseFrames(description.slice(0, LONGEST_READ)).length > 0;

/** A sentence that says what was done, or with which input, is as good as a list of steps. */
function tellsHow(summary: string, lines: Line[]): boolean {
  const prose = proseOf(lines.filter(({ topic }) => topic !== 'other'));
  const isConcrete = (text: string) => PARTICULAR.test(text) || CIRCUMSTANCES.isIn(text);
  return lengthOf(prose) > 25 && (isConcrete(prose) || (isConcrete(summary) && lengthOf(prose) > 50));
}

function casesOf({ summary, description }: Issue, kind: Ticket['kind'], lines: Line[]): Case[] {
  const criteria = criteriaIn(lines);
  const reproduction = reproductionIn(lines);
  const isTold = criteria.length === 0 && tellsHow(summary, lines);
  if (kind !== 'bug' || !(reproduction.length > 0 || isTold || isDetailed(description, lines)))
    return criteria.length > 0 ? criteria : wishesIn(lines);
  const notes = reproduction.length > 0 ? reproduction : lines.slice(0, 2).map(({ text }) => text);
  return [{ title: `regression: ${summary}`, notes }, ...criteria];
}

export function readTicket(issue: Issue): Ticket {
  const { key, summary, description, restricted } = issue;
  const lines = linesOf(description);
  const kind = kindOf(issue, lines);
  const cases = casesOf(issue, kind, lines)
    .slice(0, MOST_CASES)
    .map(({ title, notes }) => ({ title, notes: notes.slice(0, MOST_NOTES) }));
  const questions = cases.length > 0 ? [] : kind === 'bug' ? BUG_QUESTIONS : OTHER_QUESTIONS;
  const isVague = cases.length === 0 && !isDetailed(description, lines);
  const text = `${summary}\n\n${description}`;
  return { key, summary, restricted, text, lines, kind, cases, questions, isVague };
}
