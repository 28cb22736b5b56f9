import { runInNewContext } from 'node:vm';
import ignore from 'ignore';
import { isPlainGlob } from './paths.ts';

const SECTION = /^\^?\[[^\]]*\](?:\[\d+\])?/;

const LONGEST_LINE = 4000;
const MATCHING_MS = 1000;

interface Rule {
  matches: (path: string) => boolean;
  owners: string[];
}

function matcher(pattern: string): Rule['matches'] {
  // Folders such as `[id]` are written as they are. Only GitLab also reads that as one of two letters.
  const literal = pattern.replace(/(?<!\\)[[\]]/g, '\\$&');
  const rule = ignore({ ignorecase: false, allowRelativePaths: true }).add([pattern, literal]);
  // Unlike in .gitignore, `docs/*` does not reach into folders.
  const isShallow = pattern.endsWith('/*');
  return (path) => rule.ignores(path) && !(isShallow && rule.ignores(path.replace(/[^/]*$/, '') || '.'));
}

/** Newer versions of Gitea take `*.md` and `docs/*` as globs, which as regular expressions nobody would mean. */
function regexMatcher(pattern: string): Rule['matches'] | undefined {
  if (/(^|\/)\*/.test(pattern)) return isPlainGlob(pattern) ? matcher(pattern) : undefined;
  try {
    const regex = new RegExp(`^${pattern}$`);
    return (path) => regex.test(path);
  } catch {
    return undefined;
  }
}

/** GitLab's sections each name their own owners, and may give default ones. */
function sectionsOf(codeowners: string): Rule[][] {
  const sections: Rule[][] = [[]];
  let defaults: string[] = [];
  for (const raw of codeowners.split('\n')) {
    const line = raw.replace(/(^|\s)#.*/s, '').trim();
    const [pattern = '', ...rest] = line.split(/(?<!\\)\s+/);
    const owners = rest.filter((word) => word.includes('@'));
    if (/^(\s|$)/.test(line.replace(SECTION, '')) && line !== '') {
      sections.push([]);
      defaults = owners;
    } else if (pattern && isPlainGlob(pattern)) {
      sections.at(-1)?.push({ matches: matcher(pattern), owners: owners.length > 0 ? owners : defaults });
    }
  }
  return sections;
}

/** The last rule that matches a path decides. */
export function ownersOf(codeowners: string, paths: string[]): string[] {
  const sections = sectionsOf(codeowners);
  const owners = paths.flatMap((path) =>
    sections.flatMap((rules) => rules.findLast(({ matches }) => matches(path))?.owners ?? []),
  );
  return [...new Set(owners)];
}

/** Gitea's form: each line has a regular expression for a whole path, `!` turns it round, and every match counts. */
export function ownersByRegex(codeowners: string, paths: string[]): string[] {
  const rules = codeowners.split('\n').flatMap((line) => {
    const words = /^(?:\\.|[^\\#])*/s.exec(line.slice(0, LONGEST_LINE))?.[0].match(/(?:\\.|\S)+/g) ?? [];
    const [pattern, ...owners] = words.map((word) => word.replace(/\\(.)/g, '$1'));
    return pattern
      ? { isNegated: pattern.startsWith('!'), pattern: pattern.replace(/^!?\/?/, ''), owners }
      : [];
  });
  const find = () =>
    rules.flatMap(({ pattern, isNegated, owners }) => {
      const matches = regexMatcher(pattern);
      return matches && paths.some((path) => matches(path) !== isNegated) ? owners : [];
    });
  try {
    // Only a script can be stopped in the middle of a match.
    return [...new Set<string>(runInNewContext('find()', { find }, { timeout: MATCHING_MS }))];
  } catch (error) {
    // This error is of the script's own context, so it is no instance of our Error.
    if (String(error).includes('timed out')) return [];
    throw error;
  }
}

/** `file` is as the tool `code_owners` gives it. */
export const ownersIn = (file: { text?: string; patterns?: string } | undefined, paths: string[]): string[] =>
  (file?.patterns === 'regex' ? ownersByRegex : ownersOf)(file?.text ?? '', paths);
