import { Refused } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { clip } from '../../../text/wording.ts';
import { records } from '../git.ts';
import { cleanPath } from '../paths.ts';
import type { Repository } from '../repository.ts';

const LONGEST_LINE = 300;
const GREP = ['grep', '-I', '-F', '-n', '-z', '--no-color', '--no-column', '--no-textconv', '-f', '-'];

export async function searchCode(
  repository: Repository,
  { text, rev, path, ignore_case, limit }: ParsedArguments<'search_code'>,
): Promise<ToolResult<'search_code'>> {
  if (/[\n\r\0]/.test(text)) throw new Refused('search for one line at a time');
  const folder = cleanPath(path);
  const commit = await repository.resolve(rev);
  const input = await repository.encode(text);
  const output = repository.git.stream(
    [...GREP, ...(ignore_case ? ['-i'] : []), commit, '--', ...(folder ? [folder] : [])],
    {
      input,
      // Git folds the case of other scripts only in a UTF-8 locale.
      env: /\P{ASCII}/u.test(text) && input.equals(Buffer.from(text)) ? { LC_ALL: 'C.UTF-8' } : {},
      alsoFine: 1,
      signal: repository.signal,
    },
  );

  const fold = (value: string) => (ignore_case ? value.toLowerCase() : value);
  const matches: ToolResult<'search_code'>['matches'] = [];
  for await (const batch of records(output, '\n')) {
    for (const record of batch) {
      const pathEnd = record.indexOf(0);
      const numberEnd = record.indexOf(0, pathEnd + 1);
      const found = record.toString('utf8', 0, Math.max(pathEnd, 0));
      // What does not begin with the commit is the rest of a name with a line break in it.
      if (!found.startsWith(`${commit}:`)) continue;
      const file = found.slice(commit.length + 1);
      const line = repository.decode(record.subarray(numberEnd + 1)).trimEnd();
      const at = fold(line).indexOf(fold(text.trimEnd()));
      if (at < 0 || !repository.policy.allows(file)) continue;
      if (matches.length === limit) return { matches, truncated: true };
      matches.push({
        path: file,
        line: Number(record.toString('latin1', pathEnd + 1, numberEnd)),
        text: clip(at > LONGEST_LINE / 2 ? `…${line.slice(at - 40)}` : line, LONGEST_LINE),
      });
    }
  }
  return { matches, truncated: false };
}
