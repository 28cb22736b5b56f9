import { readFile } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { codeOf, messageOf, UsageError } from '../../schemas/errors.ts';
import { decode } from '../../text/decode.ts';

export interface Problem {
  path: PropertyKey[];
  message: string;
}

/** Stands for `${NAME}` in parsed values. Its own braces would break YAML's `{ key: value }` form. */
export const VARIABLE = /\u{e000}(\w+)\u{e001}/gu;

/** A YAML file that can point at its own lines. */
export class ConfigSource {
  private constructor(
    readonly file: string,
    readonly value: unknown,
    private readonly document: Document,
    private readonly lines: LineCounter,
  ) {}

  static async read(file: string): Promise<ConfigSource> {
    let text: string;
    try {
      text = decode(await readFile(file));
    } catch (error) {
      if (codeOf(error) === 'ENOENT')
        throw new UsageError(`There is no ${file}. Run "signalbox init", or name one with --config.`);
      throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
    }

    const lines = new LineCounter();
    const marked = text.replace(/\$\{(\w+)\}/g, '\u{e000}$1\u{e001}');
    try {
      const document = parseDocument(marked, { lineCounter: lines, prettyErrors: false, merge: true });
      const [error] = document.errors;
      if (error) throw new UsageError(`${file}:${lines.linePos(error.pos[0]).line}: ${error.message}`);
      // By way of JSON, which refuses an alias that holds itself.
      return new ConfigSource(file, JSON.parse(JSON.stringify(document.toJS() ?? {})), document, lines);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      throw new UsageError(
        `${file}: ${error instanceof RangeError ? 'it is nested too deeply' : messageOf(error)}`,
      );
    }
  }

  errorFor(problems: Problem[]): UsageError {
    const describe = ({ path, message }: Problem) =>
      `${this.file}:${this.#lineOf(path)}: ${path.join('.') || 'the file'}: ${message}`;
    return new UsageError(problems.map(describe).join('\n'));
  }

  /** The line of the key, or of the nearest thing above it that the file has. */
  #lineOf(path: PropertyKey[]): number {
    if (path.length === 0) return 1;
    const last = path.at(-1);
    const parent = this.document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === last)?.key
      : isSeq(parent) && parent.items[Number(last)];
    return isNode(node) && node.range
      ? this.lines.linePos(node.range[0]).line
      : this.#lineOf(path.slice(0, -1));
  }
}
