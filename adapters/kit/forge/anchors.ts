import { parsePatch } from 'diff';
import type { Anchor, ChangedFile } from './forge.ts';

interface Line {
  text: string;
  hunk: number;
  oldLine?: number;
}

function hunksOf(patch: string) {
  try {
    return parsePatch(patch)[0]?.hunks ?? [];
  } catch {
    // Forges cut long patches short. Such a file takes no notes.
    return [];
  }
}

/** The lines of one file that a pull request's diff shows, which are the only ones that take a note. */
export class FileDiff {
  readonly #lines = new Map<number, Line>();

  constructor(private readonly file: ChangedFile) {
    for (const [hunk, { oldStart, newStart, lines }] of hunksOf(file.patch).entries()) {
      let [oldLine, newLine] = [oldStart, newStart];
      for (const line of lines) {
        if (line.startsWith('-')) oldLine++;
        else if (line.startsWith('+')) this.#lines.set(newLine++, { text: line.slice(1), hunk });
        else if (!line.startsWith('\\'))
          this.#lines.set(newLine++, { text: line.slice(1), hunk, oldLine: oldLine++ });
      }
    }
  }

  /** A range must lie within one hunk. */
  anchor(line: number, endLine = line): Anchor | undefined {
    const start = this.#lines.get(line);
    if (!start || endLine < line || this.#lines.get(endLine)?.hunk !== start.hunk) return undefined;
    return { path: this.file.path, oldPath: this.file.oldPath, line, endLine, oldLine: start.oldLine };
  }

  textAt(line: number): string {
    return this.#lines.get(line)?.text ?? '';
  }
}
