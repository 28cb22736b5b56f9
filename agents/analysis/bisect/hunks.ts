import { parsePatch } from 'diff';

/** A part of a patch that can be applied without the rest. A file that comes or goes is a single one. */
export interface Hunk {
  path: string;
  /** Where it starts in the file as the patch leaves it. */
  line?: number;
  /** The lines that name its file. */
  header: string;
  text: string;
}

function pathIn(header: string): string {
  const [file] = parsePatch(header);
  const name = file?.newFileName === '/dev/null' ? file.oldFileName : file?.newFileName;
  return name?.replace(/^[ab]\//, '') ?? '';
}

/** Splits what `git diff` prints. */
export function hunksOf(patch: string): Hunk[] {
  return patch.split(/(?<=\n)(?=diff --git )/).flatMap((file) => {
    const [header = '', ...texts] = file.split(/(?<=\n)(?=@@ |GIT binary patch)/);
    if (!header) return [];
    const path = pathIn(header);
    return (texts.length > 0 ? texts : ['']).map((text) => {
      const line = Number(/^@@ \S+ \+(\d+)/.exec(text)?.[1]) || undefined;
      return { path, line, header, text };
    });
  });
}

/** The hunks of one file must be together, and in their order. */
export const patchOf = (hunks: Hunk[]): string =>
  hunks.map(({ header, text }, at) => (hunks[at - 1]?.header === header ? text : header + text)).join('');
