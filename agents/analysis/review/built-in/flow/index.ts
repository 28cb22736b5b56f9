import type { SgNode } from '@ast-grep/napi';
import { type Code, NOTHING, type Parameter, type Shape, type ShapeOf, Syntax } from './code.ts';
import { callAt, destructured, evaluate } from './evaluate.ts';
import { assuming, scopesOfArms } from './guards.ts';
import { elementOf } from './library.ts';
import { isPlainName, type Language, type Scope, type Sink, within } from './scope.ts';
import { comesBeforeStatement, Signs } from './signs.ts';
import { scopesIn } from './statements.ts';
import { type Hole, holesIn, isTainted, UNKNOWN, type Value } from './value.ts';

/** Data that reaches a call which must not get it, on a way that the change had a part in. */
export interface Flow {
  rule: Sink['rule'];
  /** An added line: the call's, or else the last on the data's way. */
  line: number;
  callLine: number;
  /** Where it was taken from the request, if it was. */
  requestLine?: number;
}

const PASSES_ELEMENTS = /^(forEach|map|flatMap|filter|then|ifPresent)$/;

function childrenOf(shape: Shape): (Code | string | undefined)[] {
  switch (shape.is) {
    case 'other':
      return shape.children;
    case 'template':
      return shape.parts;
    case 'list':
      return shape.items;
    case 'record':
      return shape.entries;
    case 'member':
    case 'index':
      return [shape.object];
    case 'not':
      return [shape.operand];
    default:
      return 'value' in shape ? [shape.value] : [];
  }
}

const isChanged = ({ text, line }: Code, { added }: Scope): boolean =>
  text.split('\n').some((_, offset) => added.has(line + offset));

/** Names such as `get` and `query` are everywhere. One argument rules most calls out, with no need to read the rest. */
function mayGetUnsafeSql({ args }: ShapeOf<'call'>, scope: Scope): boolean {
  const given = args.find(({ text }) => !comesBeforeStatement(text));
  if (!given) return false;
  const value = evaluate(given.shape.is === 'pair' ? given.shape.value : given, scope);
  return [value, ...(value.fields?.values() ?? [])].some(
    (each) => isTainted(each) || (each.parts.length > 1 && holesIn(each).length > 0),
  );
}

class Search {
  readonly flows: Flow[] = [];
  readonly #sinks: (Sink & { ending: RegExp })[];
  readonly #signs: Signs;

  constructor(text: string, { sinks }: Language) {
    this.#sinks = sinks
      .filter(({ unless }) => !unless?.test(text))
      .map((sink) => ({ ...sink, ending: new RegExp(`(^|\\.)(${sink.names})$`) }));
    this.#signs = new Signs(text, sinks);
  }

  visit(code: Code | string | undefined, scope: Scope, callbackValue?: () => Value): void {
    if (typeof code !== 'object' || !this.#signs.mayHoldSink(code.text)) return;
    const { shape } = code;
    if (shape.is === 'block') {
      const scopeAt = scopesIn(shape, scope);
      for (const [place, statement] of shape.statements.entries()) this.visit(statement, scopeAt(place));
    } else if (shape.is === 'branch') {
      for (const { condition, before, body, inside } of scopesOfArms(shape.arms, scope).taken) {
        this.visit(condition, before);
        this.visit(body, inside);
      }
    } else if (shape.is === 'binary') {
      const { operator, left, right } = shape;
      this.visit(left, scope);
      this.visit(
        right,
        operator === '&&' || operator === '||' ? assuming(left, operator === '&&', scope) : scope,
      );
    } else if (shape.is === 'function') {
      if (scope.isInFunction || (this.#signs.mayHoldFlow(code.text) && isChanged(code, scope)))
        this.visit(shape.body, entering(code, shape, scope, callbackValue));
    } else if (shape.is === 'call') this.#visitCall(shape, scope);
    else for (const child of childrenOf(shape)) this.visit(child, scope);
  }

  #visitCall(shape: ShapeOf<'call'>, scope: Scope): void {
    const { name, receiver = NOTHING, args } = shape;
    if (this.#signs.isDirectSink(name) || (this.#signs.isSqlSink(name) && mayGetUnsafeSql(shape, scope)))
      this.#check(shape, scope);
    this.visit(receiver, scope);
    const element = () => (PASSES_ELEMENTS.test(name) ? elementOf(evaluate(receiver, scope)) : UNKNOWN);
    for (const argument of args) this.visit(argument, scope, element);
  }

  #check(shape: ShapeOf<'call'>, scope: Scope): void {
    const call = callAt(shape, scope);
    // A value may have been tested after it was pasted in.
    const isOpen = ({ name }: Hole) => !(name && scope.lookUp(name)?.isChecked);
    const lineOf = ({ addedAt, line = 0 }: Hole) =>
      [shape.line, addedAt ?? 0, line].find((each) => scope.added.has(each));
    for (const { rule, ending, path, dangersIn } of this.#sinks) {
      if (!ending.test(call.path) || path?.test(call.path) === false) continue;
      const hole = dangersIn(call).find((each) => lineOf(each) && isOpen(each));
      const line = hole && lineOf(hole);
      if (line) this.flows.push({ rule, line, callLine: shape.line, requestLine: hole.line });
    }
  }
}

/** The scope at the start of a function. A callback's first parameter has what its caller hands it. */
function entering(code: Code, owner: ShapeOf<'function'>, outer: Scope, callbackValue?: () => Value): Scope {
  let parameters: Parameter[] | undefined;
  return within({ ...outer, isInFunction: true }, (key) => {
    if (!isPlainName(key)) return outer.lookUp(key);
    parameters ??= owner.parameters();
    const binding = parameters.find(({ name }) => name === key);
    if (!binding) return outer.lookUp(key) ?? outer.lookAhead(key);
    const declared = outer.language.parameter(binding, owner);
    const isHanded = callbackValue && binding === parameters[0] && !isTainted(declared) && !declared.members;
    return destructured(
      isHanded ? { ...callbackValue(), path: declared.path } : declared,
      binding,
      code,
      outer,
    );
  });
}

/** Follows values within each function, from the calls that could misuse them back to where they came from. */
export function flowsIn(root: SgNode, text: string, language: Language, added: ReadonlySet<number>): Flow[] {
  const search = new Search(text, language);
  const nothing = () => undefined;
  search.visit(new Syntax(root, language.grammar), { language, added, lookUp: nothing, lookAhead: nothing });
  return search.flows;
}
