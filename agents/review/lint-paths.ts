import { nameOf } from '../../text/paths.ts';

/** A linter's name for a file becomes the repository's by losing `strip` and gaining `add`. */
export interface Renaming {
  strip: string;
  add: string;
}

const isFromOutside = (file: string) => /^(\/|\.\.\/)/.test(file);

/** `a/b/c`, `b/c` and `c`. */
const endingsOf = (path: string): string[] => [
  path,
  ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1)),
];

/** One for each file and path that end alike. They are looked up, since thousands may be named `index.js`. */
function* possibleRenamings(files: Set<string>, paths: Set<string>): Generator<Renaming> {
  const longest = [...paths].reduce((most, { length }) => Math.max(most, length), 0);
  for (const file of [...files].filter(isFromOutside))
    for (const path of endingsOf(file.slice(-longest - 1)).slice(1))
      if (paths.has(path)) yield { strip: file.slice(0, -path.length), add: '' };
  for (const path of paths)
    for (const file of endingsOf(path))
      if (files.has(file)) yield { strip: '', add: path.slice(0, -file.length) };
}

/**
 * Finds where a linter ran, as the one way to rename its `files` that turns most of them into `paths` of the repository.
 * One file alone would not tell: `/ci/shop/a/index.js` also ends like the repository's `index.js`.
 * Gives nothing if no way fits, or two fit equally well.
 */
export function renamingFor(files: Iterable<string>, paths: string[], folder?: string): Renaming | undefined {
  const home = folder ? `${folder}/` : '';
  const given = new Set(files);
  const names = new Set([...given].map(nameOf));
  const namesakes = paths
    .filter((path) => path.startsWith(home) && names.has(nameOf(path)))
    .map((path) => path.slice(home.length));

  const ways = new Map<string, Renaming & { votes: number }>();
  for (const way of possibleRenamings(given, new Set(namesakes))) {
    const key = `${way.strip}\0${way.add}`;
    ways.set(key, { ...way, votes: (ways.get(key)?.votes ?? 0) + 1 });
  }

  const size = ({ strip, add }: Renaming) => strip.length + add.length;
  const [best, next] = [...ways.values()].sort((a, b) => b.votes - a.votes || size(a) - size(b));
  if (!best || (best.add !== '' && best.votes === next?.votes)) return undefined;
  return { strip: best.strip, add: home + best.add };
}

export const renamed = (file: string, { strip, add }: Renaming): string | undefined =>
  file.startsWith(strip) ? add + file.slice(strip.length) : undefined;
