import type { Grammar, Parameter, ShapeOf } from './code.ts';
import type { Hole, Value } from './value.ts';

/** A call, with what is known of its arguments. */
export interface Call {
  path: string;
  args: Value[];
  named: Map<string, Value>;
}

/** Calls that must not be given some kinds of data. */
export interface Sink {
  rule: 'sql-injection' | 'command-injection' | 'code-injection' | 'unsafe-deserialization';
  /** The functions' own names, with `|` between them. */
  names: string;
  /** What the whole path must match, where the name alone does not tell. */
  path?: RegExp;
  /** A sign, anywhere in the file, that the call has been made safe. */
  unless?: RegExp;
  dangersIn(call: Call): Hole[];
}

export interface Language {
  grammar: Grammar;
  /** The paths at which a request's data is first read. */
  sources: RegExp;
  sinks: Sink[];
  /** What a name stands for that the file does not declare, if not an unknown value. */
  global?: Value;
  parameter(parameter: Parameter, owner: ShapeOf<'function'>): Value;
  /** What a variable's declared type adds to what is known of its value. */
  declared?(type: string, value: Value): Value;
}

/** The variables, as they are at one place in the code. */
export interface Scope {
  language: Language;
  added: ReadonlySet<number>;
  isInFunction?: boolean;
  lookUp(key: string): Value | undefined;
  /** As it is once the blocks around have run, for a function that is called later. */
  lookAhead(key: string): Value | undefined;
}

/** A scope in which each variable is worked out once, when it is first asked for. */
export function within(outer: Scope, find: Scope['lookUp']): Scope {
  const known = new Map<string, Value | undefined>();
  return {
    ...outer,
    lookUp(key) {
      if (!known.has(key)) known.set(key, find(key));
      return known.get(key);
    },
  };
}

export const isPlainName = (key: string): boolean => !/[.[(]/.test(key);
