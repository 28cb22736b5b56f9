import { extensionOf, folderOf, nameOf, stemOf } from '../../../text/paths.ts';

/** A name that more files share says nothing. */
const MOST_NAMESAKES = 60;
const FAMILIES = [/^([cm]?[jt]sx?|vue|svelte)$/, /^(java|kts?|scala|groovy)$/, /^(c|cc|cpp|cxx|h|hh|hpp)$/];

const keyOf = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

function familyOf(path: string): string {
  const extension = extensionOf(path);
  return FAMILIES.find((family) => family.test(extension))?.source ?? extension;
}

/** What other code calls a file: a Go file and a folder's entry point go by the folder's name. */
function calledOf(path: string): string {
  const stem = stemOf(path);
  return /^(index|__init__|mod)$/.test(stem) || path.endsWith('.go') ? nameOf(folderOf(path)) : stem;
}

function closeness(a: string, b: string): number {
  const folders = new Set(folderOf(a).split('/'));
  return (
    4 **
    folderOf(b)
      .split('/')
      .filter((folder) => folders.has(folder)).length
  );
}

export const add = <Key>(weights: Map<Key, number>, key: Key, weight: number): void =>
  void weights.set(key, (weights.get(key) ?? 0) + weight);

/** Finds the files that some code names: by an import, a class's name, or a file's name in a string. */
export class FileLinks {
  readonly #byKey = new Map<string, string[]>();

  constructor(paths: Iterable<string>) {
    for (const path of paths) {
      if (path.endsWith('_test.go')) continue;
      for (const key of [keyOf(calledOf(path)), keyOf(nameOf(path))])
        this.#byKey.get(key)?.push(path) ?? this.#byKey.set(key, [path]);
    }
  }

  /** How strongly `code`, from the file `from`, refers to each other file. */
  of(from: string, code: string): Map<string, number> {
    const mentions = new Map<string, number>();
    for (const name of code.match(/[\p{L}_][\p{L}\d_]+/gu) ?? []) add(mentions, name, 1);
    // `'./unit-price.js'` and `'rates.json'`
    for (const [, name = ''] of code.matchAll(/[/'"]([\w-]{1,80}(?:\.[\w-]{1,40}){0,3})['">]/g))
      for (const form of new Set([name, stemOf(name)])) if (/[.-]/.test(form)) add(mentions, form, 1);

    const family = familyOf(from);
    const links = new Map<string, number>();
    for (const [name, count] of mentions) {
      const namesakes = this.#byKey.get(keyOf(name));
      if (!namesakes || namesakes.length > MOST_NAMESAKES) continue;
      const targets = namesakes.filter(
        (path) => path !== from && (name.includes('.') || familyOf(path) === family),
      );
      const total = targets.reduce((sum, path) => sum + closeness(from, path), 0);
      for (const path of targets) add(links, path, (count * closeness(from, path)) / total);
    }
    // The files of a Go package use each other without an import.
    for (const path of from.endsWith('.go') ? (this.#byKey.get(keyOf(calledOf(from))) ?? []) : [])
      if (path !== from && folderOf(path) === folderOf(from)) add(links, path, 1);
    return links;
  }
}
