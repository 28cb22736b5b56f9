import {
  type Binding,
  type Code,
  type Grammar,
  NOTHING,
  type Parameter,
  type Shape,
  type Syntax,
} from '../flow/code.ts';
import type { Call, Language } from '../flow/scope.ts';
import { commandLine, firstArgument, sqlSink } from '../flow/sinks.ts';
import {
  filledFromRequest,
  fromRequest,
  HARMLESS,
  PARAMETER,
  requestDataIn,
  textOf,
  type Value,
} from '../flow/value.ts';
import * as read from './shapes.ts';

const OPERATORS: Record<string, string> = { and: '&&', or: '||', is: '==', 'is not': '!=' };

function bindingsIn(pattern: Syntax | undefined, steps: string[] = []): Binding[] {
  if (!pattern) return [];
  if (!/^(pattern_list|tuple_pattern|list_pattern)$/.test(pattern.kind))
    return [{ name: pattern.text, steps }];
  return pattern.children.flatMap((each, at) => bindingsIn(each, [...steps, String(at)]));
}

function parameterAt({ text, line }: Syntax): Parameter {
  const [, name = '', type, marks] = /^\**(\w*)\s*(?::\s*([^=]*[^=\s]))?(.*)/s.exec(text) ?? [];
  return { name, type, marks, line };
}

const functionAt = (node: Syntax, decorators?: string): Shape => ({
  is: 'function',
  parameters: () => node.field('parameters')?.children.map(parameterAt) ?? [],
  body: node.part('body'),
  decorators,
});

const definition = (node: Syntax, decorators?: string): Shape => ({
  is: 'assign',
  targets: [{ name: node.part('name').text }],
  value: node.as(functionAt(node, decorators)),
});

function importAt(node: Syntax): Shape {
  const from = node.field('module_name')?.text;
  const statements = node.fields('name').map(({ text }) => {
    const [path = '', name = path] = text.split(/\s+as\s+/);
    return node.as({
      is: 'assign',
      targets: [{ name }],
      value: node.as({ is: 'module', path: from ? `${from}.${path}` : path }),
    });
  });
  return { is: 'block', statements };
}

function operation(node: Syntax): Shape {
  const [left = NOTHING, right = NOTHING] = node.children;
  const operator = (node.field('operator') ?? node.part('operators')).text;
  return { is: 'binary', operator: OPERATORS[operator] ?? operator, left, right };
}

function stringAt({ text, children }: Syntax): Shape {
  const parts = children
    .slice(1, -1)
    .map((part) => (part.kind === 'interpolation' ? part : read.unescaped(part.text)));
  // A template string keeps its values apart from its text.
  if (/^r?t/i.test(text)) return { is: 'other', children };
  return parts.every((part) => typeof part === 'string')
    ? { is: 'literal', value: parts.join('') }
    : { is: 'template', parts };
}

function ifAt(node: Syntax): Shape {
  const clauses = [node, ...node.fields('alternative')];
  const arms = clauses.map((each) => ({
    condition: each.field('condition'),
    body: each.field('consequence') ?? each.part('body'),
  }));
  return { is: 'branch', arms, isExhaustive: clauses.at(-1)?.kind === 'else_clause' };
}

/** `[body for name in items]` is read as `items.map(name => body)`. */
function comprehension(node: Syntax): Shape {
  const [body = NOTHING, clause, filter] = node.children;
  const { line, text: key } = node;
  const condition = filter?.kind === 'if_clause' ? filter.children[0] : undefined;
  const parameters = () => bindingsIn(clause?.field('left')).map(({ name }) => ({ name, line }));
  const callback = node.as({
    is: 'function',
    parameters,
    body: node.as({ is: 'branch', arms: [{ condition, body }] }),
  });
  return { is: 'call', key, line, receiver: clause?.field('right'), name: 'map', args: [callback] };
}

function withItem(item: Syntax): Code {
  const [pattern] = item.children;
  if (pattern?.kind !== 'as_pattern') return item;
  return item.as({ is: 'assign', targets: bindingsIn(pattern.children[1]), value: pattern.children[0] });
}

const grammar: Grammar = {
  ...read.all('integer float true false none', read.literal),
  ...read.all('module block', read.block),
  ...read.all('list tuple set expression_list', read.list),
  ...read.all(
    'expression_statement parenthesized_expression await interpolation list_splat',
    read.firstChild,
  ),
  ...read.all('else_clause except_clause finally_clause', read.lastChild),
  ...read.all('return_statement raise_statement continue_statement', read.exit),
  ...read.all('binary_operator boolean_operator comparison_operator', operation),
  ...read.all('import_statement import_from_statement', importAt),
  ...read.all('list_comprehension generator_expression set_comprehension', comprehension),
  ...read.all('pair keyword_argument', ({ children: [key, value = NOTHING] }) => ({
    is: 'pair',
    name: key?.text.replace(/['"]/g, '') ?? '',
    value,
  })),
  identifier: read.name,
  string: stringAt,
  concatenated_string: ({ children }) => ({ is: 'template', parts: children }),
  dictionary: ({ children }) => ({ is: 'record', entries: children }),
  attribute: read.member,
  subscript: read.index,
  call(node) {
    const [callee, given] = node.children;
    return read.call(node, callee, given?.kind === 'argument_list' ? given.children : [given ?? NOTHING]);
  },
  not_operator: ({ children: [operand = NOTHING] }) => ({ is: 'not', operand }),
  conditional_expression: ({ children: [body = NOTHING, condition, otherwise = NOTHING] }) => ({
    is: 'branch',
    arms: [{ condition, body }, { body: otherwise }],
  }),
  ...read.all('assignment named_expression', ({ children: [left, ...rest] }) => ({
    is: 'assign',
    targets: bindingsIn(left),
    value: rest.find(({ kind }) => kind !== 'type'),
  })),
  augmented_assignment: (node) =>
    read.assignment(node, node.part('left'), node.part('operator').text, node.part('right')),
  if_statement: read.withAssignments('named_expression', ifAt),
  assert_statement: read.assertion,
  break_statement: read.leaveLoop,
  try_statement: read.attempt,
  while_statement: read.withAssignments('named_expression', read.loop),
  for_statement: (node) =>
    read.loop(
      node,
      node.as({ is: 'assign', targets: bindingsIn(node.field('left'), ['*']), value: node.field('right') }),
    ),
  with_statement: (node) => ({
    is: 'block',
    statements: [...(node.children[0]?.children.map(withItem) ?? []), node.part('body')],
  }),
  match_statement: (node) =>
    read.switchOver(
      node.field('subject'),
      (node.field('body')?.children ?? []).map((each) => ({
        node: each,
        label: /^case \w+:/.test(each.text) ? undefined : each.children[0],
        body: [each.part('consequence')],
      })),
    ),
  lambda: (node) => functionAt(node),
  function_definition: (node) => definition(node),
  decorated_definition({ children }) {
    const [last, decorators] = [children.at(-1), children.slice(0, -1).map(({ text }) => text)];
    return last?.kind === 'function_definition'
      ? definition(last, decorators.join('\n'))
      : (last ?? NOTHING).shape;
  },
  // A method's name is no variable in the other methods.
  class_definition: (node) => ({ is: 'other', children: node.field('body')?.children ?? [] }),
};

const ROUTE = /^@[\w.]+\.(route|get|post|put|patch|delete|api_route)\(\s*[rf]?["'](\/[^"']*|)["']/m;

/** What Flask and FastAPI hand to a route's function. */
function routeParameter({ name, type, marks = '', line }: Parameter, decorators = ''): Value | undefined {
  const [, method = '', route] = ROUTE.exec(decorators) ?? [];
  if (route === undefined || /Depends|Security/.test(type + marks)) return undefined;
  if (
    new RegExp(`<(int|float|uuid|any\\(.*\\)):${name}>`).test(route) ||
    /(pattern|regex) ?=/.test(type + marks)
  )
    return HARMLESS;
  if (new RegExp(`<(string:|path:)?${name}>`).test(route)) return fromRequest(line);
  if (type === undefined) return route.includes(`{${name}}`) ? fromRequest(line) : undefined;
  if (/^((Optional|Annotated|Union|[lL]ist)\[)*(str|bytes|dict|UploadFile)\b/.test(type))
    return fromRequest(line);
  const isInjected = /request|response|session|db|user|settings|service|task|auth|dep/i.test(
    `${name} ${type}`,
  );
  return /^(post|put|patch)$/.test(method) && !isInjected ? filledFromRequest(line) : undefined;
}

const REQUEST = '(?:(?:local\\.self|local|flask|quart|bottle|cherrypy)\\.)?(?:request|req)';
const REQUEST_DATA =
  `GET|POST|FILES|COOKIES|META|body|data|args|form|forms|values|json|files|cookies|headers|stream|params|
  query|query_params|query_string|path_params|match_info|view_args|get_json|get_data|post|read|text|path|full_path`.replace(
    /\s/g,
    '',
  );

function subprocess({ args, named }: Call) {
  const command = args[0] ?? named.get('args');
  if (!command) return [];
  return /^(True|1)$/.test(textOf(named.get('shell')))
    ? requestDataIn(command.items?.[0] ?? command)
    : commandLine([command]);
}

export const python: Language = {
  grammar,
  sources: new RegExp(
    `^(?:${REQUEST}\\.(?:${REQUEST_DATA})|local\\.self\\.get_(?:query_|body_)?arguments?)$`,
  ),
  parameter(parameter, { decorators }) {
    const { name, type = '' } = parameter;
    if (
      /^((Optional|Annotated|[lL]ist)\[)*(int|float|bool|Decimal|(uuid\.)?UUID|date|datetime|Literal)\b/.test(
        type,
      )
    )
      return HARMLESS;
    const path = /^(Http)?Request$/.test(type) ? 'local.request' : `local.${name}`;
    return routeParameter(parameter, decorators) ?? { ...PARAMETER, path };
  },
  sinks: [
    sqlSink({
      statements:
        'execute|executemany|executescript|exec_driver_sql|execute_sql|raw|RawSQL|read_sql(?:_query)?|query|fetch(?:row|val|_one|_all)?|from_statement',
      fragments: 'filter|where|having|order_by',
      certain:
        /\b(cursor|cur)\.execute\w*$|\.objects\.raw$|RawSQL$|\.(executescript|exec_driver_sql|read_sql(_query)?)$/,
    }),
    {
      rule: 'command-injection',
      names: 'system|popen|getoutput|getstatusoutput|create_subprocess_shell',
      path: /^((os|subprocess|commands|asyncio)\.)?\w+$/,
      dangersIn: firstArgument,
    },
    {
      rule: 'command-injection',
      names: 'run|call|check_call|check_output|Popen',
      path: /^subprocess\.\w+$|^(check_output|Popen)$/,
      dangersIn: subprocess,
    },
    { rule: 'code-injection', names: 'eval|exec', path: /^(builtins\.)?\w+$/, dangersIn: firstArgument },
    {
      rule: 'unsafe-deserialization',
      names: 'loads?|decode|Unpickler|read_pickle',
      path: /^(c?[pP]ickle|_pickle|dill|cloudpickle|marshal|jsonpickle|joblib)\.\w+$|\.read_pickle$/,
      dangersIn: firstArgument,
    },
    {
      rule: 'unsafe-deserialization',
      names: 'load|load_all',
      path: /^yaml\.\w+$/,
      // A loader that is named is a matter for `unsafe-yaml`.
      dangersIn: (call) => (call.args.length + call.named.size === 1 ? firstArgument(call) : []),
    },
  ],
};
