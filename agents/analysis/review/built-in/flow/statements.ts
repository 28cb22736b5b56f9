import { type Code, keyOf, mentions, NOTHING, type ShapeOf } from './code.ts';
import { callAt, destructured, evaluate, passing } from './evaluate.ts';
import { checked, scopesOfArms, validates } from './guards.ts';
import { APPENDS, appended, formatted } from './library.ts';
import { isPlainName, type Scope } from './scope.ts';
import {
  either,
  filledFromRequest,
  HARMLESS,
  holesIn,
  isTainted,
  joined,
  textOf,
  UNKNOWN,
  type Value,
} from './value.ts';

const NEVER_RETURNS = /^(abort|exit|Exit|panic|throw|fail|Fatal\w*|Panic\w*)$/;
/** Go's ways to fill a variable from a request or a stream. */
const FILLS = /^((Should)?Bind\w*|(Body|Query)Parser|Decode|Unmarshal)$/;

function endingOf({ shape }: Code): 'exit' | 'break' | undefined {
  if (shape.is === 'exit') return shape.isBreak ? 'break' : 'exit';
  if (shape.is === 'call') return NEVER_RETURNS.test(shape.name) ? 'exit' : undefined;
  const last = shape.is === 'block' ? shape.statements.at(-1) : undefined;
  if (last) return endingOf(last);
  const allExit =
    shape.is === 'branch' && shape.isExhaustive && shape.arms.every(({ body }) => endingOf(body) === 'exit');
  return allExit ? 'exit' : undefined;
}

function afterAssignment(code: Code, shape: ShapeOf<'assign'>, key: string, scope: Scope): Value | undefined {
  const target = shape.targets.find(({ name }) => name === key);
  if (!target) return shape.value ? after(shape.value, key, scope) : scope.lookUp(key);
  const whole = shape.value ? evaluate(shape.value, scope) : { parts: [] };
  const value = destructured(whole, target, code, scope);
  const typed = (target.type && scope.language.declared?.(target.type, value)) || value;
  return { ...passing(typed, code, scope, scope.lookUp(key)), definition: shape.value };
}

function afterBranch(
  { arms, isExhaustive }: ShapeOf<'branch'>,
  key: string,
  scope: Scope,
): Value | undefined {
  const { taken, otherwise } = scopesOfArms(arms, scope);
  const results = taken.map(({ body, inside }) => {
    const value = mentions(body, key) ? after(body, key, inside) : inside.lookUp(key);
    return { value, isChanged: value !== inside.lookUp(key), ending: endingOf(body) };
  });
  // A test that neither stops anything nor changes the value protects nothing after it.
  if (results.every(({ isChanged, ending }) => !isChanged && !ending)) return scope.lookUp(key);

  const values = results
    .filter(({ isChanged, ending }) => !ending || (ending === 'break' && isChanged))
    .map(({ value }) => value);
  if (!isExhaustive) values.push(otherwise.lookUp(key));
  if (values.length === 0)
    values.push(...results.filter(({ ending }) => ending === 'break').map(({ value }) => value));
  const known = values.filter((value) => value !== undefined);
  // A member that only some arms set or check is, in the others, still what its object makes it.
  const isPartlyKnown = known.length < values.length && !isPlainName(key) && !known.some(isTainted);
  return known.length === 0 || isPartlyKnown ? undefined : known.reduce(either);
}

/** Whether this is `key.append(…)`, or a chain of such calls. */
function appendsTo({ name, receiver }: ShapeOf<'call'>, key: string): boolean {
  if (!receiver || !APPENDS.test(name)) return false;
  return keyOf(receiver) === key || (receiver.shape.is === 'call' && appendsTo(receiver.shape, key));
}

function afterCall(code: Code, shape: ShapeOf<'call'>, key: string, scope: Scope): Value | undefined {
  const before = scope.lookUp(key);
  const { name, receiver, args } = shape;
  const changed = (value: Value) => ({ ...passing(value, code, scope, before), path: before?.path });
  if (appendsTo(shape, key)) return changed(evaluate(code, scope));
  if (validates(shape, key)) return checked(before);

  if (/^(put|set)$/.test(name) && receiver && keyOf(receiver) === key) {
    const [field, value = HARMLESS] = callAt(shape, scope).args;
    return { ...(before ?? UNKNOWN), fields: new Map(before?.fields).set(textOf(field), changed(value)) };
  }
  if (/^Fprint/.test(name) && args[0] && keyOf(args[0]) === key) {
    const [, template = HARMLESS, ...values] = callAt(shape, scope).args;
    const text =
      name === 'Fprintf'
        ? formatted(template, { args: values, named: new Map() })
        : joined([template, ...values]);
    return changed(appended(before ?? UNKNOWN, [text]));
  }
  if (FILLS.test(name) && args.some((each) => keyOf(each) === key)) {
    const call = callAt(shape, scope);
    const isFromRequest =
      /\.(Context|Ctx)\.\w+$/.test(call.path) || [call.receiver, ...call.args].some(isTainted);
    if (isFromRequest) return filledFromRequest(code.line);
  }
  return before;
}

function afterBlock(block: ShapeOf<'block'>, key: string, scope: Scope): Value | undefined {
  const hiddenFrom = block.statements.findIndex((statement) => {
    const shape = mentions(statement, key) ? statement.shape : undefined;
    return shape?.is === 'assign' && shape.declares && shape.targets.some(({ name }) => name === key);
  });
  return scopesIn(block, scope)(hiddenFrom < 0 ? block.statements.length : hiddenFrom).lookUp(key);
}

/** What a variable holds once a statement has run, given the scope before it. */
function after(code: Code, key: string, scope: Scope): Value | undefined {
  const { shape } = code;
  switch (shape.is) {
    case 'assign':
      return afterAssignment(code, shape, key, scope);
    case 'block':
      return afterBlock(shape, key, scope);
    case 'branch':
      return afterBranch(shape, key, scope);
    case 'call':
      return afterCall(code, shape, key, scope);
    default:
      return scope.lookUp(key);
  }
}

/** `if (!ok) return` can concern a variable that it does not name. */
const testsFlag = ({ text }: Code): boolean => /^if ?\(?(!|not )?\w+\)? ?[:{rt]/.test(text);

/** What follows a name where one of its members is only read or called. */
const ONLY_READS = /^\.(?!append|push|add|extend|[wW]rite|put|set)/;

/** A value that can do no harm needs no test, so that only a write to it matters. */
function concerns(statement: Code, key: string, value: Value | undefined): boolean {
  const isHarmless = value
    ? !value.members && holesIn(value).every(({ origin }) => origin === 'harmless')
    : isPlainName(key);
  if (!isHarmless) return mentions(statement, key) || testsFlag(statement);
  return mentions(statement, key, (end) => !ONLY_READS.test(statement.text.slice(end, end + 10)));
}

const LONGEST_UNINDEXED = 200;

/** Where in a block a variable may come up. Without an index, a long block of many variables takes quadratic time. */
function placesIn(statements: Code[]): (key: string) => number[] {
  const all = statements.map((_, place) => place);
  if (statements.length <= LONGEST_UNINDEXED) return () => all;
  const byWord = new Map<string, number[]>();
  for (const [place, { text }] of statements.entries())
    for (const word of new Set(text.match(/[\w$]+/g))) {
      const places = byWord.get(word);
      if (places) places.push(place);
      else byWord.set(word, [place]);
    }
  const flagTests = all.filter((place) => testsFlag(statements[place] ?? NOTHING));
  return (key) => {
    const word = key.match(/[\w$]+/g)?.at(-1);
    return word ? [...new Set([...(byWord.get(word) ?? []), ...flagTests])].sort((a, b) => a - b) : all;
  };
}

const scopesByBlock = new WeakMap<ShapeOf<'block'>, (place: number) => Scope>();

/** The scope before each statement of a block. A variable is followed only when asked for, and only once. */
export function scopesIn(block: ShapeOf<'block'>, outer: Scope): (place: number) => Scope {
  const known = scopesByBlock.get(block);
  if (known) return known;
  const { statements } = block;
  const placesOf = placesIn(statements);
  /** For each variable, its value before the block and after each place, as far as it has been followed. */
  const histories = new Map<string, { places: number[]; values: (Value | undefined)[] }>();

  function valueAt(place: number, key: string): Value | undefined {
    const history = histories.get(key) ?? { places: placesOf(key), values: [outer.lookUp(key)] };
    histories.set(key, history);
    const { places, values } = history;
    const nextPlace = () => places[values.length - 1] ?? place;
    while (nextPlace() < place) {
      const [statement = NOTHING, value] = [statements[nextPlace()], values.at(-1)];
      values.push(concerns(statement, key, value) ? after(statement, key, scopeAt(nextPlace())) : value);
    }
    return values.findLast((_, count) => (places[count - 1] ?? -1) < place);
  }
  const scopeAt = (place: number): Scope => ({
    ...outer,
    lookUp: (key) => valueAt(place, key),
    lookAhead: (key) => valueAt(statements.length, key) ?? outer.lookAhead(key),
  });
  scopesByBlock.set(block, scopeAt);
  return scopeAt;
}
