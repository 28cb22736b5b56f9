import { LRUCache } from 'lru-cache';
import {
  addedLinesOf,
  checkFile,
  idleRulesAmong,
  Review,
  type Rules,
} from '../../../agents/analysis/review/index.ts';
import type { Finding } from '../../../schemas/report.ts';
import { LARGEST_FILE, LARGEST_WHOLE } from '../../../schemas/tools/repository.ts';
import { gitText } from '../git.ts';
import { addedLines } from './added-lines.ts';

function check(path: string, text: string, before: string | undefined, rules: Rules): Finding[] {
  const bytes = Buffer.byteLength(text);
  if (bytes > LARGEST_FILE) return [];
  const file = { path, text, added: before === undefined ? undefined : addedLines(before, text) };
  // An unchanged file is in no change, so not even its name is judged.
  if (file.added?.length === 0) return [];
  return checkFile(bytes > LARGEST_WHOLE ? { path, added: addedLinesOf(file) } : file, rules).findings;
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
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  return idleRulesAmong(new Review(rules), async () => (await gitText(root, ...args))?.split('\0'));
}
