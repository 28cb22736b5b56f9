import { NotFound, Refused } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { unreadNote } from '../../../text/decode.ts';
import { stemOf } from '../../../text/paths.ts';
import { clip, counted, shortCommit } from '../../../text/wording.ts';
import { checkGlob, cleanPath, globMatcher } from '../paths.ts';
import type { Repository } from '../repository.ts';

const MOST_LINES = 5000;
const OUTLINE_ENTRIES = 300;

/** Each with its line ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The least indented lines that begin with a word or a heading, which in most languages declare something. */
function outlineOf(lines: string[]): { line: number; text: string }[] {
  const starts = lines.flatMap((text, index) => {
    const indent = /^([ \t]{0,8})(?:\p{L}|#+ )/u.exec(text)?.[1];
    return indent === undefined
      ? []
      : { line: index + 1, text, depth: indent.replaceAll('\t', '    ').length };
  });
  const upTo = (deepest: number) => starts.filter(({ depth }) => depth <= deepest);
  const chosen = [0, 2, 4].map(upTo).find(({ length }) => length >= lines.length / 200) ?? starts;
  const step = Math.ceil(chosen.length / OUTLINE_ENTRIES);
  return chosen
    .filter((_, index) => index % step === 0)
    .map(({ line, text }) => ({ line, text: clip(text.trim(), 120) }));
}

export function checkRange(path: string, first: number, last: number, total: number): void {
  if (first > Math.max(total, 1)) throw new Refused(`${path} has only ${counted(total, 'line')}`);
  if (last < first) throw new Refused('end_line lies before start_line');
  if (Math.min(last, total) - first >= MOST_LINES)
    throw new Refused(`ask for at most ${counted(MOST_LINES, 'line')} at a time`);
}

export async function readFile(
  repository: Repository,
  { path, rev, start_line, end_line }: ParsedArguments<'read_file'>,
): Promise<ToolResult<'read_file'>> {
  const lines = linesOf(await repository.text(await repository.resolve(rev), path));
  const total_lines = lines.length;
  if (total_lines > MOST_LINES && !start_line && !end_line)
    return { text: '', total_lines, outline: outlineOf(lines) };
  const first = start_line ?? 1;
  const last = end_line ?? first + MOST_LINES - 1;
  checkRange(path, first, last, total_lines);
  const text = lines.slice(first - 1, last).join('');
  return { text, total_lines, warning: unreadNote(text, 'repo.encoding') };
}

export async function listDir(
  repository: Repository,
  { path, rev, recursive, globs, names, limit }: ParsedArguments<'list_dir'>,
): Promise<ToolResult<'list_dir'>> {
  globs?.forEach(checkGlob);
  const folder = cleanPath(path);
  const commit = await repository.resolve(rev);
  const files = (await repository.files(commit, folder)).map((file) => file.path);
  if (folder && files.length === 0)
    throw new NotFound(`there is no folder ${folder} at ${shortCommit(commit)}`);

  // Folders are derived from files, so that one with nothing to see stays hidden.
  const entryOf = (file: string) => file.slice(0, file.indexOf('/', folder.length + 1) + 1 || undefined);
  const entries = recursive ? files : [...new Set(files.map(entryOf))];
  const wanted = new Set(names?.map((name) => name.toLowerCase()));
  const named = names ? entries.filter((entry) => wanted.has(stemOf(entry).toLowerCase())) : entries;
  const paths = globs ? named.filter(globMatcher(globs)) : named;
  return { paths: paths.slice(0, limit), truncated: paths.length > limit };
}
