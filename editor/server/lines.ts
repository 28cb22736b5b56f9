import { type Diagnostic, DiagnosticSeverity, type Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Severity } from '../../schemas/report.ts';
import { hasUnread, withPlainLineEnds } from '../../text/decode.ts';

export const SEVERITIES: Record<Severity, Diagnostic['severity']> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

const linesIn = (text: string) => withPlainLineEnds(text).split('\n');

/** The lines of a file as git has it, and as the editor does. Only the editor knows an encoding other than UTF-8. */
export function comparableLines(stored: string, edited: string): [string[], string[]] {
  const plain = hasUnread(stored) ? (text: string) => text.replace(/\P{ASCII}/gu, '') : String;
  return [linesIn(plain(stored)), linesIn(plain(edited))];
}

/** A document's lines as git and the rules count them: from 1, and ended by LF alone. The protocol also ends one at a lone CR. */
export class Lines {
  readonly text: string;
  readonly #starts: number[];

  constructor(readonly document: TextDocument) {
    this.text = document.getText();
    this.#starts = [this.text.startsWith('\ufeff') ? 1 : 0];
    for (let end = this.text.indexOf('\n'); end >= 0; end = this.text.indexOf('\n', end + 1))
      this.#starts.push(end + 1);
  }

  get ending(): string {
    return this.text.includes('\r\n') ? '\r\n' : '\n';
  }

  offsetOf(line: number): number {
    return this.#starts[line - 1] ?? this.text.length;
  }

  /** Without its ending. */
  at(line: number): string {
    return line < 1
      ? ''
      : this.text.slice(this.offsetOf(line), this.offsetOf(line + 1)).replace(/\r?\n$/, '');
  }

  whole(first: number, last = first): Range {
    return this.#between(this.offsetOf(first), this.offsetOf(last) + this.at(last).length);
  }

  /** Without the space around them. */
  codeOf(first: number, last = first): Range {
    const start = this.offsetOf(first) + Math.max(0, this.at(first).search(/\S/));
    return this.#between(start, Math.max(start, this.offsetOf(last) + this.at(last).trimEnd().length));
  }

  #between(start: number, end: number): Range {
    return { start: this.document.positionAt(start), end: this.document.positionAt(end) };
  }
}
