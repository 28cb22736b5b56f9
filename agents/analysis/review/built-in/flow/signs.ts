import type { Sink } from './scope.ts';

const FIXED_TEXT = `\\s*(?:"""[^"]*"""|"[^"\\n]*"|'[^'\\n]*'|\`(?:[^\`$]|\\$(?!\\{))*\`)`;
/** Go passes a context first, and sqlx a destination too. */
const LEADING = String.raw`(?:\s*(?:&\w+|ctx|context\.\w+\(\)|[\w.]+\.Context\(\)),)*`;
const IS_LEADING = new RegExp(`^${LEADING}$`);
const BUILDS_TEXT = /\$\{|\+[^+]|["']\s*%|\w %\s|\br?fr?["']|format|print|append|concat|join|write|replace/i;
/** Calls that a request's data must not reach even as it is. */
const TAKES_ONLY_SQL = /[eE]xec|[rR]aw|[pP]repare|[jJ]dbc|[sS]equelize|sql|Query|Order\(|Wrapper/;

/** Other names for the sinks, as `run` in `import { exec as run }` or `run = promisify(exec)`. */
function aliasesIn(text: string, names: string): string[] {
  const alias = new RegExp(
    `\\b(?:${names})(?: as |: )(\\w+)|\\b(\\w+) = [\\w.(':)]{0,60}\\b(?:${names})\\)?;?$`,
    'gm',
  );
  return [...text.matchAll(alias)].map(([, renamed, assigned]) => renamed ?? assigned ?? '');
}

const GIVEN_FIXED_TEXT = new RegExp(`^\\s*(?:: ?\\w+ ?)?:?=${FIXED_TEXT}(?:;|\\n(?!\\s*[+.?]))`);

/** Whether a name is given fixed text, and otherwise only ever passed as a statement. */
function isOnlyFixed(text: string, name: string, calls: number): boolean {
  const mentions = [...text.matchAll(new RegExp(`(?<![\\w.])${name}\\b`, 'g'))];
  const fixed = mentions.filter(({ index }) => GIVEN_FIXED_TEXT.test(text.slice(index + name.length)));
  return fixed.length > 0 && fixed.length + calls === mentions.length;
}

/** What the text alone says about where a sink can be. Reading the tree costs a hundred times as much. */
export class Signs {
  readonly #direct: RegExp;
  readonly #sql: RegExp;
  readonly #sqlCalls: RegExp;

  constructor(file: string, sinks: Sink[]) {
    const namesOf = (isSql: boolean) =>
      sinks.flatMap(({ rule, names }) => ((rule === 'sql-injection') === isSql ? names : [])).join('|');
    const direct = [namesOf(false), ...aliasesIn(file, namesOf(false))].join('|');
    const start = `(?<![\\w$])(?:${namesOf(true)})(?:<[^()\\n]*>)?\\(`;
    this.#direct = new RegExp(`(?<![\\w$])(?:${direct}) ?\\(`);
    this.#sql = new RegExp(`${start}(?!${LEADING}${FIXED_TEXT}\\s*[,)]|\\))`);
    this.#sqlCalls = new RegExp(`${this.#sql.source}(?=(?:${LEADING}\\s*(\\w+)[,)])?)`, 'g');
  }

  /** A sink other than SQL's. */
  isDirectSink(name: string): boolean {
    return this.#direct.test(`${name}(`);
  }

  isSqlSink(name: string): boolean {
    return this.#sql.test(`${name}(`);
  }

  mayHoldSink(text: string): boolean {
    return this.#sql.test(text) || this.#direct.test(text);
  }

  /** A closer look, for a whole function that is inside no other. */
  mayHoldFlow(text: string): boolean {
    if (this.#direct.test(text)) return true;
    if (!BUILDS_TEXT.test(text) && !TAKES_ONLY_SQL.test(text)) return false;
    const calls = new Map<string | undefined, number>();
    for (const [, name] of text.matchAll(this.#sqlCalls)) calls.set(name, (calls.get(name) ?? 0) + 1);
    return [...calls].some(([name, count]) => !name || !isOnlyFixed(text, name, count));
  }
}

export const comesBeforeStatement = (argument: string): boolean => IS_LEADING.test(`${argument},`);
