import picomatch from 'picomatch';
import { UsageError } from '../errors.ts';
import type { Labels } from '../names.ts';
import type { Project } from './project.ts';

const LONGEST_GLOB = 4096;

/** `*` stays within one part of a name such as `shop/api/main`, `**` crosses parts, and `!` excludes. */
export function globMatcher(globs: string[]): (name: string) => boolean {
  if (globs.some(({ length }) => length > LONGEST_GLOB))
    throw new UsageError(`A pattern may have ${LONGEST_GLOB} characters.`);
  const wanted = globs.filter((glob) => glob !== '' && !glob.startsWith('!'));
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const isWanted = wanted.length === 0 ? () => unwanted.length > 0 : picomatch(wanted, { dot: true });
  const isUnwanted = picomatch(unwanted, { dot: true });
  return (name) => isWanted(name) && !isUnwanted(name);
}

export const hasLabels = (labels: Labels, wanted: Labels): boolean =>
  Object.entries(wanted).every(([name, value]) => labels[name] === value);

/** Compares `acme/shop`, `git@host:acme/shop.git` and `https://host/acme/shop` as the same. */
export const repositoryPath = (nameOrUrl: string): string =>
  nameOrUrl
    .toLowerCase()
    .replace(/^[a-z+]+:\/\/[^/]*\/|^[^/]+:/, '')
    .replace(/(\.git)?\/?$/, '');

export const isRepositoryOf = ({ repo }: Project, nameOrUrl: string): boolean =>
  [repo?.name, repo?.url].some(
    (own) => own !== undefined && repositoryPath(own) === repositoryPath(nameOrUrl),
  );
