import type { Binding, Code, ShapeOf } from './code.ts';
import { scopesOfArms } from './guards.ts';
import { appended, elementOf, formatted, isConstantName, memberOf, resultOf } from './library.ts';
import { type Call, type Scope, within } from './scope.ts';
import {
  constant,
  either,
  fromRequest,
  HARMLESS,
  joined,
  listOf,
  noting,
  textOf,
  UNKNOWN,
  type Value,
} from './value.ts';

const LONGEST_PATH = 120;

const pathTo = (owner: Value, name: string): string => `${owner.path ?? ''}.${name}`.slice(-LONGEST_PATH);

/** The value as it passes a line. Holes that it has from `old` were there already. */
export const passing = (value: Value, { line }: Code, scope: Scope, old?: Value): Value =>
  scope.added.has(line) ? noting(value, { addedAt: line }, old) : value;

function step(owner: Value, name: string, code: Code, scope: Scope): Value {
  const path = pathTo(owner, name);
  if (owner.fields?.has(name)) return memberOf(owner, name);
  return { ...(scope.language.sources.test(path) ? fromRequest(code.line) : memberOf(owner, name)), path };
}

/** The part of a value that a destructuring gives to one name. `*` stands for any element. */
export const destructured = (whole: Value, { steps = [] }: Binding, code: Code, scope: Scope): Value =>
  steps.reduce((value, name) => (name === '*' ? elementOf(value) : step(value, name, code, scope)), whole);

export function callAt(shape: ShapeOf<'call'>, scope: Scope): Call & { receiver?: Value } {
  const receiver = shape.receiver && evaluate(shape.receiver, scope);
  const path = receiver ? pathTo(receiver, shape.name) : calleeNamed(shape.name, scope);
  const args = shape.args.filter((each) => each.shape.is !== 'pair').map((each) => evaluate(each, scope));
  return { path, receiver, args, named: fieldsOf(shape.args, scope) };
}

function calleeNamed(name: string, scope: Scope): string {
  const value = scope.lookUp(name);
  return value ? (value.path ?? `local.${name}`) : name;
}

function fieldsOf(entries: Code[], scope: Scope): Map<string, Value> {
  const fields = new Map<string, Value>();
  for (const { shape } of entries)
    if (shape.is === 'pair') fields.set(shape.name, evaluate(shape.value, scope));
  return fields;
}

/** `list.map(callback)`, where the callback is one expression. */
function mapped(list: Value, callback: Code | undefined, scope: Scope): Value {
  if (callback?.shape.is !== 'function') return HARMLESS;
  const [parameters, body] = [callback.shape.parameters(), callback.shape.body];
  const inside = within(scope, (key) => {
    const parameter = parameters.find(({ name }) => name === key);
    if (!parameter) return scope.lookUp(key);
    return parameter === parameters[0] ? elementOf(list) : HARMLESS;
  });
  return listOf([evaluate(body, inside)]);
}

function called(shape: ShapeOf<'call'>, scope: Scope): Value {
  const { receiver, ...call } = callAt(shape, scope);
  const { path, args } = call;
  if (path === 'require' || path === '__import__')
    return { ...HARMLESS, path: textOf(args[0]).replace(/^node:/, '') };
  if (/(^|\.)promisify$/.test(path)) return args[0] ?? UNKNOWN;
  if (receiver && shape.name === 'map') return mapped(receiver, shape.args[0], scope);
  if (scope.language.sources.test(path)) return { ...fromRequest(shape.line), path };
  return { ...resultOf(shape.name, receiver, call), path };
}

function combined({ operator, left, right }: ShapeOf<'binary'>, scope: Scope): Value {
  if (operator === '&&') return evaluate(right, scope);
  if (!['+', '%', '||', '??'].includes(operator)) return HARMLESS;
  const [first, second] = [evaluate(left, scope), evaluate(right, scope)];
  if (operator === '+') return appended(first, [second]);
  if (operator !== '%') return either(first, second);
  if (/^\d+$/.test(textOf(second))) return HARMLESS;
  return formatted(first, { args: second.items ?? [second], named: second.fields ?? new Map() });
}

function read(code: Code, scope: Scope): Value {
  const { shape } = code;
  switch (shape.is) {
    case 'literal':
      return constant(shape.value);
    case 'module':
      return { ...HARMLESS, path: shape.path };
    case 'name':
      return {
        ...(isConstantName(shape.key) ? HARMLESS : (scope.language.global ?? UNKNOWN)),
        path: shape.key,
      };
    case 'template':
      return joined(
        shape.parts.map((part) => (typeof part === 'string' ? constant(part) : evaluate(part, scope))),
      );
    case 'list':
      return appended(
        listOf([]),
        shape.items.map((item) => evaluate(item, scope)),
      );
    case 'record':
      return { ...HARMLESS, fields: fieldsOf(shape.entries, scope) };
    case 'member':
      return step(evaluate(shape.object, scope), shape.name, code, scope);
    case 'index': {
      const [object, index] = [evaluate(shape.object, scope), shape.index.shape];
      return index.is === 'literal' ? step(object, index.value, code, scope) : elementOf(object);
    }
    case 'call':
      return called(shape, scope);
    case 'binary':
      return combined(shape, scope);
    case 'assign':
      return shape.value ? evaluate(shape.value, scope) : HARMLESS;
    case 'branch': {
      const values = scopesOfArms(shape.arms, scope).taken.map(({ body, inside }) => evaluate(body, inside));
      return values.length > 0 ? values.reduce(either) : HARMLESS;
    }
    default:
      return HARMLESS;
  }
}

/** What an expression can hold when it runs in this scope. */
export function evaluate(code: Code, scope: Scope): Value {
  const { shape } = code;
  if (!('key' in shape)) return read(code, scope);
  let value = scope.lookUp(shape.key) ?? read(code, scope);
  if (shape.is === 'name' && isConstantName(shape.key) && value.parts[0] === UNKNOWN.parts[0])
    value = { ...value, ...HARMLESS };
  if (value.parts.length > 1 || typeof value.parts[0] !== 'object' || value.parts[0].origin === 'harmless')
    return value;
  return passing(noting(value, { name: shape.key }), code, scope);
}
