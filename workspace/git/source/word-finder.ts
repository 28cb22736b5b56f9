const SEPARATOR = 0;
const LOWER = 1;
const UPPER = 2;
const DIGIT = 3;
/** Of a script without spaces, in which a word may begin anywhere. */
const IDEOGRAPH = 4;
const UNKNOWN = 5;

/** So many separators in a row end a phrase. */
const WIDEST_GAP = 4;
/** Joins texts so that no phrase runs from one into the next. */
export const APART = '\n'.repeat(WIDEST_GAP);

const kinds = new Uint8Array(0x10000).fill(UNKNOWN);

function classify(character: string): number {
  if (/[\p{Ll}\p{M}]/u.test(character)) return LOWER;
  if (/\p{Lu}/u.test(character)) return UPPER;
  if (/\d/.test(character)) return DIGIT;
  return /\p{L}/u.test(character) ? IDEOGRAPH : SEPARATOR;
}

function kindOf(code: number): number {
  if (kinds[code] === UNKNOWN) kinds[code] = classify(String.fromCharCode(code));
  return kinds[code] ?? SEPARATOR;
}

/** Whether a word begins at `at`, as at each capital of `parseHTTPHeader` that starts one. */
function startsWord(text: string, at: number, before: number, kind: number): boolean {
  if (kind === LOWER) return before !== LOWER && before !== UPPER;
  if (kind !== before || kind === IDEOGRAPH) return true;
  return kind === UPPER && at + 1 < text.length && kindOf(text.charCodeAt(at + 1)) === LOWER;
}

/**
 * Finds many words in one pass, whatever their case and whatever separates their parts.
 * It walks a trie, in typed arrays, because it reads every source file of a repository.
 */
export class WordFinder {
  /** Each character's column in `#next`. Column 0 leads nowhere. */
  readonly #columns = new Uint16Array(0x10000);
  readonly #width: number;
  readonly #next: Uint16Array;
  /** For each node, the word that ends there, and the one that may go on from there; or -1. */
  readonly #whole: Int16Array;
  readonly #prefix: Int16Array;

  constructor(words: string[]) {
    const spellings = words.map((word) => word.toLowerCase().replace(/[^\p{L}\p{M}\d]|[^\0-\uffff]/gu, ''));
    const letters = spellings.join('');
    const alphabet = [...new Set(letters)].slice(0, 1000);
    for (const [index, letter] of alphabet.entries()) {
      const upper = letter.toUpperCase();
      if (upper.length === 1) this.#columns[upper.charCodeAt(0)] ||= index + 1;
      this.#columns[letter.charCodeAt(0)] = index + 1;
    }
    this.#width = alphabet.length + 1;
    this.#next = new Uint16Array((letters.length + 1) * this.#width);
    this.#whole = new Int16Array(letters.length + 1).fill(-1);
    this.#prefix = this.#whole.slice();

    let nodes = 0;
    for (const [index, spelling] of spellings.entries()) {
      const columns = [...spelling].map((letter) => this.#columns[letter.charCodeAt(0)] ?? 0);
      if (columns.length === 0 || columns.includes(0)) continue;
      let node = 0;
      for (const column of columns) node = this.#next[node * this.#width + column] ||= ++nodes;
      const ends = words[index]?.endsWith('*') ? this.#prefix : this.#whole;
      if (ends[node] === -1) ends[node] = index;
    }
  }

  /** Calls `found` with each match's position in the list, and where it lies. Returns how many words the text has. */
  scan(text: string, found: (word: number, start: number, end: number) => void): number {
    let length = 0;
    let before = SEPARATOR;
    for (let at = 0; at < text.length; at++) {
      const kind = kindOf(text.charCodeAt(at));
      if (kind !== SEPARATOR && startsWord(text, at, before, kind)) {
        length++;
        this.#matchFrom(text, at, found);
      }
      before = kind;
    }
    return length;
  }

  /** The positions in the list of the words that a text holds. */
  wordsIn(text: string): number[] {
    const words = new Set<number>();
    this.scan(text, (word) => words.add(word));
    return [...words];
  }

  #matchFrom(text: string, start: number, found: (word: number, start: number, end: number) => void): void {
    let node = 0;
    for (let at = start, gap = 0; at < text.length && gap < WIDEST_GAP; at++) {
      const code = text.charCodeAt(at);
      const column = this.#columns[code] ?? 0;
      if (column === 0 && kindOf(code) === SEPARATOR) {
        gap++;
        continue;
      }
      gap = 0;
      node = this.#next[node * this.#width + column] ?? 0;
      if (node === 0) return;
      const prefix = this.#prefix[node] ?? -1;
      if (prefix >= 0) found(prefix, start, at + 1);
      const whole = this.#whole[node] ?? -1;
      if (whole < 0) continue;
      const after = at + 1 < text.length ? kindOf(text.charCodeAt(at + 1)) : SEPARATOR;
      if (after === SEPARATOR || startsWord(text, at + 1, kindOf(code), after)) found(whole, start, at + 1);
    }
  }
}
