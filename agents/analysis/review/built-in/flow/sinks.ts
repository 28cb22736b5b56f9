import type { Call, Sink } from './scope.ts';
import { type Hole, requestDataIn, textOf, type Value } from './value.ts';

export const firstArgument = ({ args, named }: Call): Hole[] =>
  requestDataIn(args[0] ?? [...named.values()][0]);

const SHELL = /(^|[/\\\n])((ba|z|da|k|a)?sh|cmd|powershell|pwsh)(\.exe)?$/im;
const SCRIPT_FOLLOWS = /^(-[a-z]*c|\/c|-command)$/im;

/** A program with its arguments, and no shell unless it starts one. What follows a shell's script is only data. */
export function commandLine(values: Value[]): Hole[] {
  const words = values.flatMap((value) => value.items ?? [value]);
  const [program] = words;
  const shell = words.findIndex((word) => SHELL.test(textOf(word)));
  const scripts =
    shell < 0 ? [] : words.filter((_, at) => at > shell && SCRIPT_FOLLOWS.test(textOf(words[at - 1])));
  return [/^\S*\0/.test(textOf(program)) ? program : undefined, ...scripts].flatMap(requestDataIn);
}

const STATEMENT =
  /^[\s(\0]*(select\s|with\s+\S+\s+as\b|(insert|replace)\s+(\w+\s+){0,2}into\s|update\s+\S+\s+(\w+\s+)?set\s|delete\s+from\s|from\s+\w+\s+(\w+\s+)?where\s)/im;
const OTHER_SQL =
  /^\s*((drop|create|alter|truncate)\s+(table|database|schema|user|index|view)|\{?\s*call|exec)\s|\swhere\s+[\w.]+\s*(=|like\s|in\s)|\sorder\s+by\s/i;
const CONDITION = /[=<>]|\s(like|in|asc|desc)\b/i;
const OPENS_STRING = /([=<>]|\slike|\sin\s*\(|\svalues\s*\(([^()]*,)?)\s*N?'%?$/i;
const AWAITS_VALUE = /\s(where|and|or|set)\s+[\w.]+\s*(=|\slike)\s*$/i;
const NAMES_SQL = /sql|expr|clause|query|col(umn)?|field|table|placeholder|param|bind|mark/i;
const CONTEXT_LENGTH = 200;

/** Holes that stand where a bound parameter could. Names of tables and columns cannot be bound. */
function pastedValues({ parts }: Value): Hole[] {
  let before = '';
  return parts.flatMap((part) => {
    const context = before;
    before = (before + (typeof part === 'string' ? part : '?')).slice(-CONTEXT_LENGTH);
    if (typeof part === 'string' || part.origin === 'harmless') return [];
    const isValue =
      part.origin === 'parameter' && AWAITS_VALUE.test(context) && !NAMES_SQL.test(part.name ?? '');
    return isValue || OPENS_STRING.test(context) ? [part] : [];
  });
}

interface SqlCalls {
  /** Names that may take a statement. The text has to show that it is one. */
  statements: string;
  /** Names that may take a condition or an order. */
  fragments: string;
  /** The paths that take nothing but SQL. */
  certain: RegExp;
}

export function sqlSink({ statements, fragments, certain }: SqlCalls): Sink {
  const takesFragment = new RegExp(`(^|\\.)(${fragments})$`);
  return {
    rule: 'sql-injection',
    names: `${statements}|${fragments}`,
    dangersIn({ path, args, named }) {
      const isFragment = takesFragment.test(path);
      // Go passes a context first, and sqlx a destination too.
      const statement = args.slice(0, isFragment ? 1 : 3).find((each) => STATEMENT.test(textOf(each)));
      const given = statement ?? args[path.endsWith('Context') ? 1 : 0] ?? [...named.values()][0];
      const sql = given?.fields?.get('text') ?? given?.fields?.get('sql') ?? given;
      if (!sql) return [];
      const text = textOf(sql);
      if (STATEMENT.test(text)) return [...requestDataIn(sql), ...pastedValues(sql)];
      const isSql =
        certain.test(path) ||
        requestDataIn(sql).some(({ name = '' }) => /sql\W*$/i.test(name)) ||
        OTHER_SQL.test(text) ||
        (isFragment && !sql.items && CONDITION.test(text));
      return isSql ? requestDataIn(sql) : [];
    },
  };
}
