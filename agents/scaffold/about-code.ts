import { isSource } from '../analysis/file-kinds.ts';
import type { RankedFile } from '../analysis/locate/index.ts';
import { mostOf, sumOf } from '../analysis/ranking.ts';
import { parseFrames } from '../analysis/stack-trace.ts';
import { isTelling, partsOf, stem } from '../analysis/words.ts';
import { newPartIn, withoutTags } from './names.ts';
import type { Ticket } from './ticket.ts';
import { Phrases } from './vocabulary/index.ts';

const SOFTWARE = new Phrases(({ software }) => software);
const OFFICE = new Phrases(({ office }) => office);
const CHANGES = new Phrases(({ changes }) => changes);
const ERRANDS = new Phrases(({ errands }) => errands);

const LONGEST_READ = 10_000;
const FILES_READ = 5;
const ENOUGH = 2;
const BY_KIND = { bug: 1.5, feature: 1, other: 0, request: -2 };
/** A call, a member of a class, an exception, or a line that ends as code does. */
const CODE =
  /\w\w\((?!e?s\))[^()\s]{0,40}\)|\w::\w|[A-Z]\w{2,60}[.#][a-z]+[A-Z]|[a-z](Exception|Error)\b|[)\]];$|\) ?\{$/m;
/** `unitPrice` or `unit_price`. Products are spelled like `PagerDuty`, `iPhone` and `macOS`. */
const VARIABLE = /^[a-z]{2,}[A-Z][a-z]|[A-Za-z]_[A-Za-z]/;

/** The verb comes first in most languages, last in German, Japanese and Korean, and anywhere in Chinese. */
function verbsOf(verbs: Phrases, summary: string): string[] {
  const title = summary.toLowerCase().replace(/^(please|请)\s*/, '');
  const isLast = (verb: string) => /(en|ln|rn)$/.test(verb) && title.endsWith(verb);
  return verbs
    .in(title)
    .filter((verb) => verb === verbs.opening(title) || /^\p{Lo}/u.test(verb) || isLast(verb));
}

/** "Node.js" is no file. */
const namesSourceFile = (text: string) =>
  (text.match(/(?<![\w-])[\w-]{2,80}\.[a-z]{1,6}\b/g) ?? []).some(
    (name) => isSource(name) && !/^[A-Z][a-z]+\.js$/.test(name),
  );

/** From 0 to 3. */
function quotedCode({ text }: Ticket, files: RankedFile[]): number {
  const read = text.slice(0, LONGEST_READ).replace(/https?:\/\/\S+|[\w.-]{1,64}@\S+/g, '');
  const names = files.flatMap(({ hits }) => hits.filter(({ kind }) => kind === 'name'));
  if (CODE.test(read) || namesSourceFile(read) || parseFrames(read).length > 0) return 3;
  if (names.some(({ shown }) => VARIABLE.test(shown))) return 3;
  if (read.includes('```') || files.some(({ signals }) => signals.namedInTitle > 0)) return 2;
  return Number(read.includes('`') || names.some(({ isDeclared }) => isDeclared));
}

/** From 0 to 1: how much of the summary a file has. */
function fitOf({ hits }: RankedFile): number {
  const shared = hits.filter(({ kind, inTitle }) => kind === 'word' && inTitle > 0);
  return Math.min(
    1,
    sumOf(shared, ({ isDeclared }) => (isDeclared ? 0.35 : 0.2)),
  );
}

/** From 0 to 1. "Invoice" is foreign to a parser, but it is what a billing system is about. */
function foreignness(phrase: string, files: RankedFile[]): number {
  const words = partsOf(phrase).filter(isTelling).map(stem);
  const hasAll = (hits: RankedFile['hits']) =>
    words.length > 0 && words.every((word) => hits.some(({ shown }) => stem(shown) === word));
  if (files.some(({ hits }) => hasAll(hits.filter(({ isDeclared }) => isDeclared)))) return 0.2;
  return files.some(({ hits }) => hasAll(hits)) ? 0.5 : 1;
}

/**
 * What speaks for a ticket being about code, and against it. "Rotate the on-call schedule" matches any
 * `schedule.go`, so a match in the repository is never enough by itself.
 */
function signsOfCode(ticket: Ticket, ranked: RankedFile[] | undefined) {
  const { summary, lines, kind, cases } = ticket;
  const title = withoutTags(summary);
  const prose = [title, ...lines.map(({ text }) => text)].join('\n').slice(0, LONGEST_READ);
  const files = ranked?.slice(0, FILES_READ) ?? [];
  // A word of the summary counts twice.
  const found = (words: Phrases) => [...words.in(title), ...words.in(prose)];
  const foreign = (phrase: string) => foreignness(phrase, files);
  const repository = ranked ? mostOf(files, fitOf) : 0.5;
  return {
    kind: BY_KIND[kind],
    code: quotedCode(ticket, files),
    testable: cases.length > 0 ? 0.5 : 0,
    repository,
    // One can also fix a dishwasher.
    change: verbsOf(CHANGES, title).length > 0 ? Math.max(0.5, repository) : 0,
    newPart: Number(newPartIn(summary) !== undefined),
    software: Math.min(4.5, 0.75 * found(SOFTWARE).length),
    // "Order total is wrong" only seems to begin with a verb.
    errand: kind === 'bug' ? 0 : -1.5 * mostOf(verbsOf(ERRANDS, title), foreign),
    office: -Math.min(6, sumOf(found(OFFICE), foreign)),
  };
}

export const isAboutCode = (ticket: Ticket, ranked: RankedFile[] | undefined): boolean =>
  sumOf(Object.values(signsOfCode(ticket, ranked)), (weight) => weight) >= ENOUGH;
