import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import {
  addedLinesOf,
  checkFile,
  idleRules,
  Review,
  type Rules,
} from '../../../agents/analysis/review/index.ts';
import type { Finding } from '../../../schemas/report.ts';
import { gitText } from '../git.ts';
import { addedLines } from './added-lines.ts';

/** The sizes up to which a pull request's review reads a whole file, and its added lines. */
const LARGEST = { whole: 2 ** 20, added: 5 * 2 ** 20 };

function check(path: string, text: string, before: string | undefined, rules: Rules): Finding[] {
  const bytes = Buffer.byteLength(text);
  if (bytes > LARGEST.added) return [];
  const file = { path, text, added: before === undefined ? undefined : addedLines(before, text) };
  // An unchanged file is in no change, so not even its name is judged.
  if (file.added?.length === 0) return [];
  return checkFile(bytes > LARGEST.whole ? { path, added: addedLinesOf(file) } : file, rules).findings;
}

/** By path. A save mostly repeats the last check, and some clients ask for actions at each move of the cursor. */
const lastChecks = new LRUCache<string, { input: Parameters<typeof check>; findings: Finding[] }>({
  max: 20,
});

/** Without `before`, all of the text is new. */
export const findingsOf: typeof check = (...input) => {
  const [path] = input;
  const last = lastChecks.get(path);
  if (last?.input.every((each, place) => each === input[place])) return last.findings;
  const findings = check(...input);
  lastChecks.set(path, { input, findings });
  return findings;
};

/** The notes on rules that match no file of a repository. */
export function idleRulesIn(root: string, rules: Rules): Promise<Finding[]> {
  let listing: Promise<string | undefined> | undefined;
  return idleRules(new Review(rules), async (globs) => {
    listing ??= gitText(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    const matches = picomatch(globs, { dot: true });
    return (await listing)?.split('\0').some((path) => matches(path)) ?? true;
  });
}
