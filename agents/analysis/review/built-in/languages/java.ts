import {
  type Code,
  type Grammar,
  NOTHING,
  type Parameter,
  type Shape,
  type ShapeOf,
  type Syntax,
} from '../flow/code.ts';
import type { Language } from '../flow/scope.ts';
import { commandLine, firstArgument, sqlSink } from '../flow/sinks.ts';
import {
  filledFromRequest,
  fromRequest,
  HARMLESS,
  PARAMETER,
  requestDataIn,
  UNKNOWN,
} from '../flow/value.ts';
import * as read from './shapes.ts';

/** `java.util.List<String>` is `List`. */
const simpleName = (type: string): string => type.replace(/<.*/s, '').replace(/.*\./s, '');

function parameterAt(node: Syntax): Parameter {
  const { line, children, text } = node;
  const [type, name] = children.filter(({ kind }) => kind !== 'modifiers');
  const marks = children.find(({ kind }) => kind === 'modifiers')?.text;
  return { name: name?.text ?? text, type: type?.text, marks, line };
}

function functionAt(node: Syntax): Shape {
  function parameters() {
    const given = node.field('parameters');
    return (given?.kind === 'identifier' ? [given] : (given?.children ?? [])).map(parameterAt);
  }
  const decorators = node.children.find(({ kind }) => kind === 'modifiers')?.text;
  return { is: 'function', parameters, body: node.part('body'), decorators };
}

const variable = (node: Syntax, type?: string, steps?: string[]): ShapeOf<'assign'> => ({
  is: 'assign',
  targets: [{ name: node.part('name').text, type, steps }],
  value: node.field('value'),
  declares: true,
});

function declaration(node: Syntax): Shape {
  const type = node.field('type')?.text;
  const [only, ...more] = node.fields('declarator');
  if (only && more.length === 0) return variable(only, type);
  const statements = node
    .fields('declarator')
    .map((each) => each.as({ ...variable(each, type), declares: false }));
  return { is: 'block', statements };
}

function invocation(node: Syntax): Shape {
  const { children, text: key } = node;
  const name = children.at(-2);
  const receiver = children.length > 2 ? children[0] : undefined;
  return {
    is: 'call',
    key,
    receiver,
    name: name?.text ?? '',
    line: (name ?? node).line,
    args: children.at(-1)?.children ?? [],
  };
}

function creation(node: Syntax): Shape {
  const { children, text: key, line } = node;
  if (children.at(-1)?.kind === 'class_body') return { is: 'other', children };
  return {
    is: 'call',
    key,
    name: simpleName(node.part('type').text),
    line,
    args: children.at(-1)?.children ?? [],
  };
}

function fieldAccess(node: Syntax): Shape {
  // A class that is named with its package is the same class.
  const [, className] = /^(?:java|javax|jakarta|org|com)(?:\.[a-z]\w*)+\.([A-Z]\w*)$/.exec(node.text) ?? [];
  return className ? { is: 'name', key: className } : read.member(node);
}

const resources = (node: Syntax): Code[] => node.field('resources')?.children ?? [];

const grammar: Grammar = {
  ...read.all('identifier this', read.name),
  ...read.all('decimal_integer_literal decimal_floating_point_literal true false null_literal', read.literal),
  ...read.all('string_literal character_literal', read.quoted),
  ...read.all('block constructor_body class_body enum_body_declarations interface_body', read.block),
  ...read.all('expression_statement parenthesized_expression', read.firstChild),
  ...read.all(
    'cast_expression array_creation_expression catch_clause finally_clause synchronized_statement',
    read.lastChild,
  ),
  ...read.all('return_statement throw_statement continue_statement', read.exit),
  ...read.all('local_variable_declaration field_declaration constant_declaration', declaration),
  ...read.all('method_declaration constructor_declaration lambda_expression', functionAt),
  ...read.all('try_statement try_with_resources_statement', (node) => read.attempt(node, resources(node))),
  array_initializer: read.list,
  field_access: fieldAccess,
  array_access: read.index,
  method_invocation: invocation,
  object_creation_expression: creation,
  binary_expression: read.binary,
  unary_expression: read.unary,
  assignment_expression: (node) =>
    read.assignment(node, node.part('left'), node.part('operator').text, node.part('right')),
  resource: (node) => variable(node, node.field('type')?.text),
  assert_statement: read.assertion,
  if_statement: read.withAssignments('assignment_expression', read.conditional),
  ternary_expression: read.conditional,
  while_statement: read.withAssignments('assignment_expression', read.loop),
  do_statement: read.loop,
  break_statement: read.leaveLoop,
  for_statement: (node) => read.loop(node, node.field('init')),
  enhanced_for_statement: (node) => read.loop(node, node.as(variable(node, node.field('type')?.text, ['*']))),
  switch_expression: (node) =>
    read.switchOver(
      node.field('condition'),
      (node.field('body')?.children ?? []).map((each) => {
        const [label = NOTHING, ...body] = each.children;
        return { node: each, label: label.text === 'default' ? undefined : label, body };
      }),
    ),
};

const NOT_TEXT =
  /^((List|Set|Collection|Optional)<)?(int|long|short|double|float|boolean|Integer|Long|Short|Double|Float|Boolean|Big(Decimal|Integer)|UUID|Date|Instant|Local\w+)\b/;
const TEXT =
  /^((List|Set|Optional)<)?(String|byte\[\]|InputStream|MultipartFile|Map<String, ?(String|Object)>|JSONObject|JsonNode)/;
const FROM_REQUEST =
  /@(RequestParam|PathVariable|RequestBody|RequestHeader|RequestPart|CookieValue|ModelAttribute|(Query|Path|Form|Header|Cookie)Param)\b/;
const MAPPING = /@(Get|Post|Put|Patch|Delete|Request)Mapping\b/;

export const java: Language = {
  grammar,
  sources:
    /^((Http)?ServletRequest|(Native)?WebRequest|(this\.)?(request|req))\.get(Parameter(Values|Map|Names)?|Headers?|HeaderNames|QueryString|Cookies|InputStream|Reader|Parts?|PathInfo|RequestUR[IL])$|^(WebUtils\.getCookie|ServletRequestUtils\.get(Required)?StringParameter)$/,
  parameter({ type = '', marks = '', line }, { decorators = '' }) {
    if (NOT_TEXT.test(type) || /@Pattern\b/.test(marks)) return HARMLESS;
    const isBound = FROM_REQUEST.test(marks);
    if (TEXT.test(type) && (isBound || (MAPPING.test(decorators) && !marks.includes('@'))))
      return fromRequest(line);
    if (isBound) return filledFromRequest(line);
    // Any other class may be an enum, whose text is fixed.
    return { ...(/^(String|Object|$)/.test(type) ? PARAMETER : UNKNOWN), path: simpleName(type) };
  },
  declared(type, value) {
    if (NOT_TEXT.test(type)) return HARMLESS;
    return type === 'var' ? value : { ...value, path: simpleName(type) };
  },
  sinks: [
    sqlSink({
      statements:
        'execute(?:Query|Update|LargeUpdate)?|addBatch|prepare(?:Statement|Call)|create(?:Native|SQL)?Query|query(?:For\\w+)?|update|batchUpdate|rawQuery|execSQL|sql',
      fragments: 'where|having|last|apply|inSql',
      certain:
        /(Statement|JdbcTemplate)\.\w+$|\.(executeQuery|prepareStatement|prepareCall|create(Native|SQL)Query)$|Wrapper\b.*\.(last|apply)$/i,
    }),
    {
      rule: 'command-injection',
      names: 'exec',
      path: /\bRuntime(\.getRuntime)?\.exec$|^this\.runtime\.exec$/,
      dangersIn: ({ args: [command] }) => (command?.items ? commandLine([command]) : requestDataIn(command)),
    },
    {
      rule: 'command-injection',
      names: 'ProcessBuilder|command',
      path: /^ProcessBuilder\b/,
      dangersIn: ({ args }) => commandLine(args),
    },
    {
      rule: 'code-injection',
      names: 'eval|evaluate',
      path: /ScriptEngine|(^|\.)(script)?engine\.|GroovyShell|^MVEL\./i,
      dangersIn: firstArgument,
    },
    {
      rule: 'code-injection',
      names: 'parseExpression',
      path: /ExpressionParser\./,
      unless: /SimpleEvaluationContext/,
      dangersIn: firstArgument,
    },
    {
      rule: 'unsafe-deserialization',
      names: 'ObjectInputStream|XMLDecoder',
      unless: /setObjectInputFilter/,
      dangersIn: firstArgument,
    },
    {
      rule: 'unsafe-deserialization',
      names: 'deserialize',
      path: /^SerializationUtils\./,
      dangersIn: firstArgument,
    },
  ],
};
