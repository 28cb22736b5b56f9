import { nameOf } from '../../../text/paths.ts';
import { type Frame, parseFrames } from '../stack-trace.ts';
import { anyFormOf, compoundNamesIn, isTelling, partsOf, stem, tokensOf } from '../words.ts';
import { glossesIn } from './glossary.ts';

const LONGEST_TEXT = 50_000;
const MOST = { word: 250, name: 100, phrase: 200 };
const TOP_FRAMES = 5;

/** Something to look for in the code. */
export interface Term {
  /** As the repository tools take it. */
  search: string;
  /** As the issue has it. */
  shown: string;
  kind: keyof typeof MOST;
  inTitle: number;
  inBody: number;
}

export interface Passage {
  text: string;
  tokens: string[];
}

export interface Query {
  title: Passage;
  body: Passage;
  frames: Frame[];
  terms: Term[];
}

/** How much an issue dwells on a term. */
export const stressOf = ({ inTitle, inBody }: Term): number => 2 * inTitle + Math.log2(1 + inBody);

/** Neighbouring words, which find `unitPrice` for "unit price", and the place where a message is written. */
function phrasesIn(text: string): string[][] {
  return text.split(/[^\p{L} -]+/u).flatMap((clause) => {
    const words = clause.split(/[ -]+/).map((word) => (partsOf(word).length === 1 ? word.toLowerCase() : ''));
    return words.flatMap((word, at) => {
      // One small word may stand between them, as in "postcode is missing".
      const phrase = words.slice(at, at + (isTelling(words[at + 1] ?? '') ? 2 : 3));
      const isWhole = phrase.length > 1 && phrase.every((each) => each && each.length < 30);
      return isWhole && isTelling(word) && isTelling(phrase.at(-1) ?? '') ? [phrase] : [];
    });
  });
}

function termsOf(passages: { inTitle: string; inBody: string }): Term[] {
  const terms = new Map<string, Term>();
  const counts = { word: 0, name: 0, phrase: 0 };
  for (const part of ['inTitle', 'inBody'] as const) {
    const add = (kind: Term['kind'], search: string, shown: string) => {
      const key = search.toLowerCase().replace(/[ _]/g, '');
      if (!terms.has(key) && counts[kind]++ < MOST[kind])
        terms.set(key, { search, shown, kind, inTitle: 0, inBody: 0 });
      const term = terms.get(key);
      if (term) term[part]++;
    };
    // The English goes first, as pairs of Chinese characters soon use up the words.
    const text = [...glossesIn(passages[part]), passages[part]].join('\n');
    for (const word of partsOf(text).filter(isTelling)) add('word', anyFormOf(stem(word)), word);
    for (const name of compoundNamesIn(text)) add('name', name, name);
    for (const phrase of phrasesIn(text))
      add('phrase', `${phrase.with(-1, stem(phrase.at(-1) ?? '')).join(' ')}*`, phrase.join(' '));
  }
  return [...terms.values()];
}

/** The first line is the title. A stack trace counts for its frames, or its words would drown the rest. */
export function readIssue(issue: string): Query {
  const text = issue.trim().slice(0, LONGEST_TEXT);
  const frames = parseFrames(text);
  const traceLines = new Set(frames.filter(({ symbol }) => symbol).map(({ at }) => at));
  const [title = '', ...rest] = text.split('\n').filter((_, at) => at === 0 || !traceLines.has(at));
  const body = rest.join('\n').replace(/https?:\/\/\S+/g, nameOf);
  const symbols = frames.slice(0, TOP_FRAMES).map(({ symbol }) => symbol);
  return {
    title: { text: title, tokens: tokensOf(title) },
    body: { text: body, tokens: tokensOf(body) },
    frames,
    terms: termsOf({ inTitle: title, inBody: [body, ...symbols].join('\n') }),
  };
}
