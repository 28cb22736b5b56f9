import { chinese } from './chinese.ts';
import { english } from './english.ts';
import { french, german, portuguese, russian, spanish } from './european.ts';
import { japanese, korean } from './japanese-korean.ts';
import type { Vocabulary } from './vocabulary.ts';

/** Tickets mix languages, so all of them apply to each. */
const VOCABULARIES = [english, chinese, german, french, spanish, portuguese, russian, japanese, korean];

/** A letter of a script in which spaces and punctuation bound each word. */
const SPACED = '[\\p{sc=Latin}\\p{sc=Cyrillic}_]';
const STARTS_SPACED = /^[\p{sc=Latin}\p{sc=Cyrillic}]/u;

const normal = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[\s-]+/g, ' ');

/** One list of phrases, in every language. */
export class Phrases {
  readonly #source: string;
  readonly #anywhere: RegExp;
  readonly #whole: RegExp;

  constructor(listOf: (vocabulary: Vocabulary) => string) {
    const phrases = VOCABULARIES.flatMap((vocabulary) => listOf(vocabulary).split(','))
      .map((phrase) => normal(phrase).trim())
      .sort((a, b) => b.length - a.length);
    const anyOf = (isSpaced: boolean) =>
      phrases
        .filter((phrase) => STARTS_SPACED.test(phrase) === isSpaced)
        .join('|')
        .replaceAll('*', '[a-zß-ÿа-ё]*');
    this.#source = `(?<!${SPACED})(?:${anyOf(true)})(?!${SPACED})|${anyOf(false)}`;
    this.#anywhere = new RegExp(this.#source, 'gu');
    this.#whole = new RegExp(`^(?:${this.#source})$`, 'u');
  }

  /** Those that a text holds, each once. */
  in(text: string): string[] {
    return [...new Set(normal(text).match(this.#anywhere))];
  }

  isIn(text: string): boolean {
    return this.in(text).length > 0;
  }

  are(text: string): boolean {
    return this.#whole.test(normal(text).trim());
  }

  /** The phrase that a text begins with. */
  opening(text: string): string | undefined {
    const [first] = this.in(text);
    return first && normal(text).startsWith(first) ? first : undefined;
  }
}
