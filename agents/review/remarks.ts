import { z } from 'zod';
import type { Finding } from '../../schemas/report.ts';
import { isSecretPath } from '../../text/secrets/paths.ts';
import { oneLine } from '../../text/wording.ts';
import { isForeign } from '../analysis/review/file-kinds.ts';
import { addedLinesOf, type FileToCheck } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { consultModel } from '../model/consult.ts';

const TASK =
  'These are the lines that a change adds, by file and line number. Report up to five defects that you are sure of, each on one of these lines: wrong logic, lost errors, security holes. Say nothing of style. An empty list is a good answer.';

const Remarks = z.object({
  remarks: z.array(z.object({ file: z.string(), line: z.int(), message: z.string().min(1) })).max(5),
});

const MOST_CHARACTERS = 24_000;

/** The added lines of as many files as a model is shown. */
export class Excerpt {
  readonly files = new Map<string, Record<number, string>>();
  #room = MOST_CHARACTERS;

  add(file: FileToCheck): void {
    const { path } = file;
    const added = addedLinesOf(file);
    const size = added.reduce((sum, { text }) => sum + text.length + 10, path.length);
    if (added.length === 0 || size > this.#room || isForeign(path) || isSecretPath(path)) return;
    this.#room -= size;
    this.files.set(path, Object.fromEntries(added.map(({ line, text }) => [line, text])));
  }
}

/** A model's remarks, each on a changed line that no rule has spoken of. */
export async function askForRemarks({ files }: Excerpt, found: Finding[], hub: Hub): Promise<Finding[]> {
  if (files.size === 0) return [];
  const answer = await consultModel(hub, {
    task: TASK,
    evidence: Object.fromEntries(files),
    schema: Remarks,
    tools: ['read_file'],
    prose: ({ remarks }) => remarks.map(({ message, file }) => ({ text: message, file })),
    check({ remarks }) {
      const stray = remarks.find(({ file, line }) => files.get(file)?.[line] === undefined);
      return stray && `${stray.file}:${stray.line} is not one of the added lines`;
    },
  });
  return (answer?.remarks ?? [])
    .filter(({ file, line }) => !found.some((each) => each.file === file && each.line === line))
    .map(({ file, line, message }) => ({
      file,
      line,
      message: oneLine(message, 400),
      severity: 'info',
      rule: 'model',
      origin: 'model',
    }));
}
