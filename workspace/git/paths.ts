import picomatch from 'picomatch';
import type { RepositorySettings } from '../../schemas/config/repository.ts';
import { Forbidden, Refused } from '../../schemas/errors.ts';
import { isPlainGlob, PLAIN_GLOB } from '../../text/paths.ts';
import { isSecretPath } from '../../text/secrets/paths.ts';
import { oneLine } from '../../text/wording.ts';

/** A path as git writes it: from the root, with forward slashes. The root itself is empty. */
export function cleanPath(path: string): string {
  const outside = () =>
    new Forbidden(`${oneLine(path)} lies outside the repository; give a path from its root`);
  if (/\p{Cc}/u.test(path)) throw new Refused('a path may hold no control character');
  if (/^([a-z]:[\\/]|[\\/].)/i.test(path)) throw outside();
  const names: string[] = [];
  for (const name of path.split(/[\\/]/)) {
    if (name === '..' && names.pop() === undefined) throw outside();
    if (!['', '.', '..'].includes(name)) names.push(name);
  }
  return names.join('/');
}

export function globMatcher(globs: string[], { nocase = false } = {}): (path: string) => boolean {
  // Picomatch would take these for a regular expression.
  const plain = globs.map((glob) => glob.replace(/(?<!\\)[()|+]/g, '\\$&'));
  const isMatch = picomatch(plain, { dot: true, noextglob: true, nonegate: true, nocase });
  return (path) => isMatch(path);
}

/** For globs that come from an agent. */
export function checkGlob(glob: string): void {
  if (!isPlainGlob(glob)) throw new Refused(PLAIN_GLOB);
}

/** As in .gitignore, a folder stands for all that is in it. */
export const withContents = (globs: string[]): string[] =>
  globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).flatMap((glob) => [glob, `${glob}/**`]);

/** Which of a project's files agents may see. */
export class PathPolicy {
  readonly #isListed: (path: string) => boolean;
  readonly #isDenied: (path: string) => boolean;

  constructor({ allow, deny = [] }: Pick<RepositorySettings, 'allow' | 'deny'>) {
    const atAnyDepth = deny.map((glob) => (/\/./.test(glob) ? glob : `**/${glob}`));
    this.#isListed = allow ? globMatcher(withContents(allow)) : () => true;
    this.#isDenied = globMatcher(withContents(atAnyDepth), { nocase: true });
  }

  /** By `repo.allow` and `repo.deny` alone. */
  isShownByProject = (path: string): boolean => this.#isListed(path) && !this.#isDenied(path);

  allows = (path: string): boolean => !isSecretPath(path) && this.isShownByProject(path);

  /** The clean path of a file that may be seen. */
  file(path: string): string {
    const clean = cleanPath(path);
    if (!this.allows(clean))
      throw new Forbidden(`${clean} is denied: it may hold secrets, or the project hides it`);
    return clean;
  }
}
