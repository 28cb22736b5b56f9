import { applyPatch, parsePatch, type StructuredPatch } from 'diff';
import { Refused } from '../../../schemas/errors.ts';
import type { Suggestion } from '../../../schemas/report.ts';
import type { FileChange } from '../../assist-protocol.ts';

/** Gives a file as the user has it, by its path in the repository. It has no text if it does not exist. */
export type Reader = (path: string) => Promise<{ uri: string; text?: string }>;

async function readExisting(read: Reader, path: string) {
  const { uri, text } = await read(path);
  if (text === undefined) throw new Refused(`${path} is not in your working tree`);
  return { uri, before: text };
}

async function fromSnippet({ file = '', line, end_line, content }: Suggestion, read: Reader) {
  const { uri, before } = await readExisting(read, file);
  const lines = before.split(/\r?\n/);
  const last = end_line ?? line;
  if (!line || !last || last < line || last > lines.length) throw new Refused(`${file} has no such lines`);
  return { uri, before, after: [...lines.slice(0, line - 1), content, ...lines.slice(last)].join('\n') };
}

const pathIn = (name: string | undefined) =>
  name === '/dev/null' ? undefined : name?.replace(/^[ab]\//, '');

async function fromPatch(patch: StructuredPatch, read: Reader): Promise<FileChange[]> {
  const from = patch.isCreate ? undefined : pathIn(patch.oldFileName);
  const to = patch.isDelete ? undefined : pathIn(patch.newFileName);
  if (!from && !to) throw new Refused('the patch names no file');
  if (patch.isBinary) throw new Refused(`${to ?? from} is a binary file`);

  const old = from ? await readExisting(read, from) : undefined;
  // An editor keeps the byte order mark out of the text, and git keeps it in.
  const hunks = patch.hunks.map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => line.replace(/(?<=^.)\ufeff/, '')),
  }));
  const after = applyPatch(old?.before ?? '', { ...patch, hunks });
  if (after === false) throw new Refused(`${from} differs from the commit that the patch was made for`);
  if (old && from === to) return [{ ...old, after }];
  const created = to ? [{ uri: (await read(to)).uri, after }] : [];
  return old && !patch.isCopy ? [...created, old] : created;
}

async function changesOf(suggestion: Suggestion, read: Reader): Promise<FileChange[]> {
  switch (suggestion.type) {
    case 'inline_snippet':
      return [await fromSnippet(suggestion, read)];
    case 'diff_patch':
      return (await Promise.all(parsePatch(suggestion.content).map((each) => fromPatch(each, read)))).flat();
    case 'full_file': {
      const { uri, text } = await read(suggestion.file ?? '');
      return [{ uri, before: text, after: suggestion.content }];
    }
  }
}

const masksIn = (text = '') => text.split('[REDACTED:').length;

/** What a suggestion would make of each file that it touches. */
export async function changesFor(suggestion: Suggestion, read: Reader): Promise<FileChange[]> {
  const changes = await changesOf(suggestion, read);
  if (changes.some(({ before, after }) => masksIn(after) > masksIn(before)))
    throw new Refused('the hub has masked a secret in it, and the mask would end up in your code');
  return changes;
}
