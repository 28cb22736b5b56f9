/** The parts of a path in a repository, which always has forward slashes. */

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

/** The name without its last extension. */
export const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\.\w+$/, '');

export const extensionOf = (path: string): string => /[^/]\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '';

/** Matching takes time to the power of the wildcards. */
const MOST = { starsInName: 3, stars: 6, characters: 1000 };
export const PLAIN_GLOB = `a glob may have ${MOST.stars} wildcards, ${MOST.starsInName} in one name, and ${MOST.characters} characters`;

const starsIn = (text: string) => text.match(/\*+/g)?.length ?? 0;

/** Ask before matching with a glob from an agent or a repository. */
export const isPlainGlob = (glob: string): boolean =>
  glob.length <= MOST.characters &&
  starsIn(glob) <= MOST.stars &&
  glob.split('/').every((name) => starsIn(name) <= MOST.starsInName);
