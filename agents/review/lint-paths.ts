import { nameOf } from '../../text/paths.ts';

/** A linter's name for a file becomes the repository's by losing `strip` and gaining `add`. */
export interface Rebase {
  strip: string;
  add: string;
}

const isFromOutside = (file: string) => /^(\/|\.\.\/)/.test(file);

function rebaseBetween(file: string, path: string): Rebase | undefined {
  if (isFromOutside(file))
    return file.endsWith(`/${path}`) ? { strip: file.slice(0, -path.length), add: '' } : undefined;
  return `/${path}`.endsWith(`/${file}`) ? { strip: '', add: path.slice(0, -file.length) } : undefined;
}

/**
 * Finds where a linter ran, as the one way to rename its `files` that turns most of them into `paths` of the repository.
 * One file alone would not tell: `/ci/shop/a/index.js` also ends like the repository's `index.js`.
 * Gives nothing if no way fits, or two fit equally well.
 */
export function rebaseFor(files: Iterable<string>, paths: string[], folder?: string): Rebase | undefined {
  const home = folder ? `${folder}/` : '';
  const byName = new Map<string, string[]>();
  for (const path of paths.filter((each) => each.startsWith(home))) {
    const namesakes = byName.get(nameOf(path)) ?? [];
    byName.set(nameOf(path), namesakes);
    namesakes.push(path.slice(home.length));
  }

  const ways = new Map<string, Rebase & { votes: number }>();
  for (const file of files)
    for (const path of byName.get(nameOf(file)) ?? []) {
      const way = rebaseBetween(file, path);
      const key = `${way?.strip}\0${way?.add}`;
      if (way) ways.set(key, { ...way, votes: (ways.get(key)?.votes ?? 0) + 1 });
    }

  const size = ({ strip, add }: Rebase) => strip.length + add.length;
  const [best, next] = [...ways.values()].sort((a, b) => b.votes - a.votes || size(a) - size(b));
  if (!best || (best.add !== '' && best.votes === next?.votes)) return undefined;
  return { strip: best.strip, add: home + best.add };
}

export const rebased = (file: string, { strip, add }: Rebase): string | undefined =>
  file.startsWith(strip) ? add + file.slice(strip.length) : undefined;
