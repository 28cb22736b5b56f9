import {
  type Binding,
  type Grammar,
  NOTHING,
  type Parameter,
  type Shape,
  type Syntax,
} from '../flow/code.ts';
import type { Call, Language } from '../flow/scope.ts';
import { commandLine, firstArgument, sqlSink } from '../flow/sinks.ts';
import { filledFromRequest, fromRequest, HARMLESS, PARAMETER, requestDataIn, textOf } from '../flow/value.ts';
import * as read from './shapes.ts';

function bindingsIn(pattern: Syntax | undefined, steps: string[] = []): Binding[] {
  if (!pattern) return [];
  const { kind, text } = pattern;
  if (kind === 'shorthand_property_identifier_pattern') return [{ name: text, steps: [...steps, text] }];
  if (kind === 'pair_pattern')
    return bindingsIn(pattern.children[1], [...steps, pattern.children[0]?.text ?? '']);
  if (kind === 'object_pattern') return pattern.children.flatMap((each) => bindingsIn(each, steps));
  if (kind === 'array_pattern')
    return pattern.children.flatMap((each, at) => bindingsIn(each, [...steps, String(at)]));
  return kind.endsWith('_pattern') ? bindingsIn(pattern.children[0], steps) : [{ name: text, steps }];
}

function parametersIn(node: Syntax): Parameter[] {
  const { line, kind } = node;
  if (!kind.endsWith('_parameter')) return bindingsIn(node).map((binding) => ({ ...binding, line }));
  const marks = node.children.filter((each) => each.kind === 'decorator');
  const type = node.children.find((each) => each.kind === 'type_annotation')?.text.replace(/^:\s*/, '');
  return bindingsIn(node.field('pattern')).map((binding) => ({
    ...binding,
    line,
    type,
    marks: marks[0]?.text,
  }));
}

function functionAt(node: Syntax): Shape {
  const parameters = () =>
    (node.field('parameters')?.children ?? node.fields('parameter')).flatMap(parametersIn);
  return { is: 'function', parameters, body: node.part('body') };
}

function declaration(node: Syntax): Shape {
  const declares = node.kind === 'lexical_declaration';
  const declarators = node.children.map(({ children: [name, ...rest] }) => ({
    targets: bindingsIn(name),
    value: rest.find(({ kind }) => kind !== 'type_annotation'),
  }));
  const statements = declarators.map(
    (each) => ({ is: 'assign', ...each, declares: declares && declarators.length === 1 }) as const,
  );
  return statements.length === 1 && statements[0]
    ? statements[0]
    : { is: 'block', statements: statements.map((each) => node.as(each)) };
}

function importAt(node: Syntax): Shape {
  const path = /['"](?:node:)?([^'"]+)['"]/.exec(node.text)?.[1] ?? '';
  const targets = (node.children[0]?.children ?? []).flatMap((clause): Binding[] =>
    clause.kind === 'named_imports'
      ? clause.children.map(({ children }) => ({
          name: children.at(-1)?.text ?? '',
          steps: [children[0]?.text ?? ''],
        }))
      : [{ name: clause.text.replace(/^\*\s*as\s+/, '') }],
  );
  return { is: 'assign', targets, value: node.as({ is: 'module', path }) };
}

function callAt(node: Syntax): Shape {
  const [callee, ...rest] = node.children;
  const given = rest.at(-1);
  // A tagged template, such as sql`…`, is handed its values apart from its text.
  if (given?.kind !== 'arguments') return { is: 'other', children: node.children };
  return read.call(node, callee, given.children);
}

const grammar: Grammar = {
  ...read.all('identifier this', read.name),
  ...read.all('number true false null undefined regex', read.literal),
  ...read.all('program statement_block', read.block),
  ...read.all(
    `expression_statement parenthesized_expression await_expression as_expression satisfies_expression
    non_null_expression spread_element template_substitution else_clause finally_clause`,
    read.firstChild,
  ),
  ...read.all('export_statement type_assertion catch_clause', read.lastChild),
  ...read.all('return_statement throw_statement continue_statement', read.exit),
  ...read.all('lexical_declaration variable_declaration', declaration),
  ...read.all('call_expression new_expression', callAt),
  ...read.all('arrow_function function_expression generator_function method_definition', functionAt),
  ...read.all('function_declaration generator_function_declaration', (node) => ({
    is: 'assign',
    targets: [{ name: node.part('name').text }],
    value: node.readAs('function_expression'),
  })),
  string: read.quoted,
  template_string: ({ children }) => ({
    is: 'template',
    parts: children.map((part) => (part.kind === 'template_substitution' ? part : read.unescaped(part.text))),
  }),
  array: read.list,
  object: ({ children }) => ({ is: 'record', entries: children }),
  pair: ({ children: [key, value = NOTHING] }) => ({
    is: 'pair',
    name: key?.text.replace(/['"]/g, '') ?? '',
    value,
  }),
  shorthand_property_identifier: (node) => ({ is: 'pair', name: node.text, value: node.as(read.name(node)) }),
  member_expression: read.member,
  subscript_expression: read.index,
  binary_expression: read.binary,
  unary_expression: read.unary,
  assignment_expression: ({ children: [left, value] }) => ({
    is: 'assign',
    targets: bindingsIn(left),
    value,
  }),
  augmented_assignment_expression: (node) =>
    read.assignment(node, node.part('left'), node.part('operator').text, node.part('right')),
  import_statement: importAt,
  if_statement: read.withAssignments('assignment_expression', read.conditional),
  ternary_expression: read.conditional,
  while_statement: read.withAssignments('assignment_expression', read.loop),
  do_statement: read.loop,
  break_statement: read.leaveLoop,
  try_statement: read.attempt,
  for_statement: (node) => read.loop(node, node.field('initializer')),
  for_in_statement(node) {
    const targets = bindingsIn(node.field('left'), ['*']);
    return read.loop(node, node.as({ is: 'assign', targets, value: node.field('right'), declares: true }));
  },
  switch_statement: (node) =>
    read.switchOver(
      node.field('value'),
      (node.field('body')?.children ?? []).map((each) => ({
        node: each,
        label: each.field('value'),
        body: each.fields('body'),
      })),
    ),
};

const REQUEST = '(?:(?:local\\.(?:ctx|context|c|event)|this(?:\\.ctx)?)\\.|local\\.)?(?:req|request)';
const SOURCES = [
  `${REQUEST}\\.(?:query|params|body|headers|cookies|payload|url|originalUrl|path|nextUrl|file\\.originalname|files\\.\\w+\\.(?:data|name))`,
  'local\\.(?:(?:ctx|c)\\.)?(?:req|request)\\.(?:get|header|param|json|text|formData)',
  '(?:(?:local|this)\\.)?ctx\\.(?:query|querystring|params|headers)',
  'local\\.event\\.(?:queryStringParameters|pathParameters)',
  '(?:h3\\.)?(?:getQuery|readBody|getRouterParam)',
  '(?:this\\.\\$route|(?:vue-router\\.)?useRoute)\\.(?:query|params|hash)',
  '(?:window\\.|document\\.)?location\\.(?:hash|search|href)',
];

const PROCESSES = /^((child_process|childProcess|cp|shelljs|shell|execa)\.)?\w+$/;

function spawned({ args }: Call) {
  const words = args.filter(({ fields }) => !fields);
  const shell = args.find(({ fields }) => fields)?.fields?.get('shell');
  return /^(?!false$)[^\0]/.test(textOf(shell)) ? words.flatMap(requestDataIn) : commandLine(words);
}

export const javascript: Language = {
  grammar,
  sources: new RegExp(`^(?:${SOURCES.join('|')})$`),
  parameter({ name, steps = [], type = '', marks = '', line }, { parameters }) {
    if (steps.length === 0 && /^(number|boolean|bigint|Date)(\[\])?( \| (null|undefined))*$|^['"]/.test(type))
      return HARMLESS;
    if (/^@(Body|Query|Param|Headers)\((?!.*Parse)/.test(marks))
      return /^(string|any|Record<|$)/.test(type) ? fromRequest(line) : filledFromRequest(line);
    const isBeforeResponse =
      name !== 'res' &&
      parameters()
        .slice(1)
        .some((each) => /^(res|reply)$/.test(each.name));
    const isRequest =
      /^(express\.|Next(Api)?|Fastify)?Request\b/.test(type) ||
      /^@Req(uest)?\(/.test(marks) ||
      (isBeforeResponse && (steps.length > 0 || name === 'r'));
    return { ...PARAMETER, path: isRequest ? 'local.req' : steps.length > 0 ? 'local.ctx' : `local.${name}` };
  },
  sinks: [
    sqlSink({
      statements:
        'query|execute|exec|run|all|get|each|prepare|raw|unsafe|any|one|many|none|oneOrNone|\\$(?:query|execute)RawUnsafe',
      fragments:
        '(?:and|or)Where|where|having|(?:where|orWhere|andWhere|orderBy|groupBy|having|join)Raw|literal',
      certain: /Raw(Unsafe)?$|(knex|sequelize)\.(raw|query|literal)$/i,
    }),
    {
      rule: 'command-injection',
      names: 'exec|execSync|execaCommand',
      path: PROCESSES,
      dangersIn: firstArgument,
    },
    { rule: 'command-injection', names: '(?:spawn|execFile)(?:Sync)?', path: PROCESSES, dangersIn: spawned },
    {
      rule: 'code-injection',
      names: 'eval|Function',
      path: /^((window|global|globalThis)\.)?\w+$/,
      dangersIn: ({ args }) => args.flatMap(requestDataIn),
    },
    {
      rule: 'code-injection',
      names: 'runIn(?:New|This)?Context|compileFunction|Script',
      path: /^vm\.\w+$/,
      dangersIn: firstArgument,
    },
    {
      rule: 'unsafe-deserialization',
      names: 'unserialize|deserialize|deepDeserialize',
      path: /^(node-serialize|serialize|serialize-to-js|funcster)\./,
      dangersIn: firstArgument,
    },
  ],
};
