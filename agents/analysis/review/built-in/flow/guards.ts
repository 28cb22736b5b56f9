import { type Arm, type Code, keyOf, mentions, type ShapeOf } from './code.ts';
import { type Scope, within } from './scope.ts';
import { HARMLESS, type Value } from './value.ts';

const SAME_TEXT = /^(to_?)?(lower|upper)(case)?$|^(trim(Space)?|strip|str|(to)?String|valueOf)$/i;
const MEMBERSHIP = /^(includes|has|hasOwn(Property)?|contains(Key)?|get|equals(IgnoreCase)?|EqualFold)$/i;
const PATTERN_TEST =
  /^(test|(full)?match(es|er|String)?|search|indexOf|ContainsAny|compare_digest|timingSafeEqual)$/i;
const VALIDATOR = /valid|verif|allowed|whitelist|safe|legal|^_?(check|assert|ensure|require)/i;
const PREDICATE =
  /^_?[iI]s(?!_?(Not|Non)?_?(empty|blank|null|nil|none|undefined|defined|present|string|array|object|instance|file|dir))/i;
const NO_VALIDATOR =
  /^(check_(output|call)|checkout\w*|require|\w*(Not|Non)(Null|Empty|Blank)|\w*unsafe\w*)$/i;
/** These fail on anything but a number or an id. */
const STRICT_PARSER =
  /^(int|float|(uuid\.)?(UUID|Parse)|UUID\.fromString|strconv\.(Atoi|Parse\w+)|(Integer|Long)\.(parse\w+|valueOf))\(/;

function isSubject(code: Code | undefined, key: string): boolean {
  if (!code || !mentions(code, key)) return false;
  const { shape } = code;
  if (keyOf(code) === key) return true;
  if (
    shape.is !== 'call' ||
    !(SAME_TEXT.test(shape.name) || isTest(shape.name) || /^(Number|parseInt)$/.test(shape.name))
  )
    return false;
  return [shape.receiver, ...shape.args].some((each) => isSubject(each, key));
}

const isValidator = (name: string): boolean => VALIDATOR.test(name) && !NO_VALIDATOR.test(name);
const isTest = (name: string): boolean =>
  PATTERN_TEST.test(name) || PREDICATE.test(name) || isValidator(name);

/** Whether a call is there to fail unless the variable is as it should be. */
export const validates = (call: ShapeOf<'call'>, key: string): boolean =>
  (isValidator(call.name) || STRICT_PARSER.test(call.key) || /schema\.parse\(/i.test(call.key)) &&
  [call.receiver, ...call.args].some((each) => isSubject(each, key));

function callVouches(call: ShapeOf<'call'>, outcome: boolean, key: string): boolean {
  const { name, receiver, args } = call;
  if (/^(some|every|any|all|anyMatch|allMatch)$/.test(name))
    return [receiver, ...args].some((each) => each && mentions(each, key));
  const isArgument = args.some((each) => isSubject(each, key));
  const isReceiver = isSubject(receiver, key);
  if (MEMBERSHIP.test(name))
    return (
      outcome &&
      (/^equal/i.test(name) ? isArgument || isReceiver : isArgument && receiver?.text !== 'strings')
    );
  if (name === 'indexOf') return isArgument;
  // A pattern may describe the good values or the bad ones, so either outcome counts.
  return isTest(name) && (isArgument || isReceiver);
}

function comparisonVouches(
  { operator, left, right }: ShapeOf<'binary'>,
  outcome: boolean,
  key: string,
  scope: Scope,
): boolean {
  const sides = [left, right];
  if (operator === '&&' || operator === '||')
    return sides[(operator === '&&') === outcome ? 'some' : 'every']((side) =>
      vouches(side, outcome, key, scope),
    );
  if (operator === 'in' || operator === 'not in')
    return (operator === 'in') === outcome && isSubject(left, key);
  if (sides.some((side) => vouches(side, true, key, scope))) return true;
  return (
    /^[=!]=/.test(operator) &&
    operator.startsWith('=') === outcome &&
    sides.some((side) => isSubject(side, key))
  );
}

/** Whether a condition's outcome shows that the variable does not hold just anything. */
function vouches(condition: Code, outcome: boolean, key: string, scope: Scope): boolean {
  const { shape } = condition;
  if (keyOf(condition) === key) return !outcome;
  switch (shape.is) {
    case 'not':
      return vouches(shape.operand, !outcome, key, scope);
    case 'binary':
      return comparisonVouches(shape, outcome, key, scope);
    case 'call':
      return callVouches(shape, outcome, key);
    case 'index':
      return outcome && isSubject(shape.index, key);
    case 'name': {
      const definition = scope.lookUp(shape.key)?.definition;
      // With no variables in scope, a definition cannot lead back to itself.
      return (
        definition !== undefined &&
        mentions(definition, key) &&
        keyOf(definition) !== key &&
        vouches(definition, outcome, key, { ...scope, lookUp: () => undefined })
      );
    }
    default:
      return false;
  }
}

export const checked = (value?: Value): Value =>
  value?.parts.every((part) => typeof part === 'string')
    ? value
    : { ...HARMLESS, path: value?.path, isChecked: true };

/** The scope once a condition has had this outcome. */
export const assuming = (condition: Code, outcome: boolean, scope: Scope): Scope =>
  within(scope, (key) =>
    vouches(condition, outcome, key, scope) ? checked(scope.lookUp(key)) : scope.lookUp(key),
  );

/** Each arm with the scope of its condition and that of its body, and the scope when no arm is taken. */
export function scopesOfArms(arms: Arm[], scope: Scope) {
  let otherwise = scope;
  const taken = arms.map(({ condition, body }) => {
    const before = otherwise;
    if (condition) otherwise = assuming(condition, false, before);
    return { condition, body, before, inside: condition ? assuming(condition, true, before) : before };
  });
  return { taken, otherwise };
}
