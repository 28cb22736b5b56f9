import type { FileEdit } from '../../../schemas/tools/repository.ts';
import { sectionsOf } from '../source/sections.ts';
import { essenceOf, type Hunk } from './hunks.ts';

/** How far from where its neighbours put it a line may be found again. */
const DRIFT = 12;

/** Braces and the like are on too many lines to tell anything. */
const isTelling = (essence: string): boolean => /[\p{L}\d]/u.test(essence);
const keyOf = (essence: string): string => essence.replace(/[;,]$/, '');

/**
 * Places a file's past changes in its present text. It goes by what the lines say, not by their numbers,
 * so that merges, moves and reformatting do not lead it astray.
 */
export class FileStory {
  readonly #keys: string[];
  /** Where each line is that occurs once; -1 for the others. */
  readonly #unique = new Map<string, number>();
  readonly #functionAt: string[];
  readonly #claimed = new Set<number>();

  constructor(
    text: string,
    private readonly marked: number[],
  ) {
    const lines = text.split('\n');
    this.#keys = lines.map((line) => keyOf(essenceOf(line.slice(0, 999))));
    this.#functionAt = lines.map(() => '');
    for (const { name, start, end } of sectionsOf(lines)) this.#functionAt.fill(name, start, end);
    for (const [at, key] of this.#keys.entries()) {
      if (!isTelling(key)) continue;
      this.#unique.set(key, this.#unique.has(key) ? -1 : at);
    }
  }

  /** Takes the commits from the newest to the oldest: the first to have written a line keeps it. */
  place(hunks: Hunk[], isLatest: boolean): Pick<FileEdit, 'functions' | 'distance'> {
    const functions = new Map<string, FileEdit['functions'][number]>();
    let distance: number | undefined;
    for (const hunk of hunks) {
      const positions = this.#positionsOf(hunk, isLatest);
      for (const [index, { sign, essence, isEdit }] of hunk.lines.entries()) {
        if (!isEdit) continue;
        const expected = positions[index];
        const kept =
          sign === '+' && expected !== undefined ? this.#claim(keyOf(essence), expected) : undefined;
        const at = kept ?? expected;
        const name = (at !== undefined && this.#functionAt[at]) || '';
        const entry = functions.get(name) ?? { name, changed: 0, kept: 0 };
        functions.set(name, entry);
        entry.changed++;
        if (kept !== undefined) entry.kept++;
        if (at === undefined) continue;
        for (const line of this.marked)
          distance = Math.min(
            distance ?? Number.MAX_SAFE_INTEGER,
            Math.abs(line - 1 - at) + (kept === undefined ? 1 : 0),
          );
      }
    }
    if (functions.size === 0) distance = this.#distanceOfLayout(hunks, isLatest);
    return { functions: [...functions.values()], distance };
  }

  /** A change of layout alone can still keep a file from parsing. */
  #distanceOfLayout(hunks: Hunk[], isLatest: boolean): number | undefined {
    const changed = hunks.flatMap((hunk) =>
      this.#positionsOf(hunk, isLatest).flatMap((at, index) =>
        hunk.lines[index]?.sign === ' ' ? [] : (at ?? []),
      ),
    );
    const gaps = this.marked.flatMap((line) => changed.map((at) => Math.abs(line - 1 - at)));
    return gaps.length > 0 ? gaps.reduce((least, gap) => Math.min(least, gap)) : undefined;
  }

  /** Each line goes with the nearest one that can be found in the present text. */
  #positionsOf({ start, lines }: Hunk, isLatest: boolean): (number | undefined)[] {
    let offset = 0;
    const offsets = lines.map(({ sign }) => (sign === '-' ? offset : offset++));
    const anchors = lines.flatMap(({ sign, essence }, index) => {
      const at = sign === '-' ? -1 : (this.#unique.get(keyOf(essence)) ?? -1);
      return at < 0 ? [] : { index, shift: at - (offsets[index] ?? 0) };
    });
    let nearest = 0;
    return offsets.map((own, index) => {
      const gapTo = (anchor: number) =>
        Math.abs((anchors[anchor]?.index ?? Number.POSITIVE_INFINITY) - index);
      while (gapTo(nearest + 1) < gapTo(nearest)) nearest++;
      const shift = anchors[nearest]?.shift ?? (isLatest ? start : undefined);
      return shift === undefined ? undefined : own + shift;
    });
  }

  #claim(key: string, expected: number): number | undefined {
    if (!isTelling(key) || !this.#unique.has(key)) return undefined;
    for (let step = 0; step <= 2 * DRIFT; step++) {
      const at = expected + (step % 2 === 0 ? step / 2 : -(step + 1) / 2);
      if (this.#keys[at] !== key) continue;
      if (this.#claimed.has(at)) return undefined;
      this.#claimed.add(at);
      return at;
    }
    return undefined;
  }
}
