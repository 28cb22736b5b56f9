import { type Code, type Grammar, NOTHING, type Parameter, type Shape, type Syntax } from '../flow/code.ts';
import type { Language } from '../flow/scope.ts';
import { commandLine, sqlSink } from '../flow/sinks.ts';
import { HARMLESS, listOf, PARAMETER, UNKNOWN } from '../flow/value.ts';
import * as read from './shapes.ts';

function parametersIn(node: Syntax): Parameter[] {
  const type = node.field('type')?.text;
  return node.fields('name').map(({ text: name, line }) => ({ name, type, line }));
}

function functionAt(node: Syntax): Shape {
  const parameters = () =>
    ['receiver', 'parameters'].flatMap((list) => node.field(list)?.children ?? []).flatMap(parametersIn);
  return { is: 'function', parameters, body: node.part('body') };
}

function assigned(node: Syntax, names: Code[], values: Code[], declares: boolean, type?: string): Shape {
  const isPairwise = values.length > 1;
  // What a call gives after its first result is an `ok` or an error.
  const stepsAt = (at: number) => (isPairwise ? [String(at)] : at > 0 ? ['ok'] : []);
  const targets = names.map(({ text: name }, at) => ({ name, type, steps: stepsAt(at) }));
  return {
    is: 'assign',
    targets,
    value: isPairwise ? node.as({ is: 'list', items: values }) : values[0],
    declares,
  };
}

function assignment(node: Syntax): Shape {
  const [names = [], values = []] = node.children.map(({ children }) => children);
  const operator = node.field('operator')?.text ?? ':=';
  if (operator === '=' || operator === ':=') return assigned(node, names, values, operator === ':=');
  return read.assignment(node, names[0] ?? NOTHING, operator, values[0] ?? NOTHING);
}

/** One declaration, or a group of them in brackets. */
function declarations(node: Syntax): Shape {
  const shapes = node.children.map((each) => each.shape);
  if (shapes.length === 1 && shapes[0]) return shapes[0];
  return {
    is: 'block',
    statements: node.children.map((each) =>
      each.as(each.shape.is === 'assign' ? { ...each.shape, declares: false } : each.shape),
    ),
  };
}

/** `if` and `switch` may start with a statement of their own. */
function initialised(node: Syntax, shape: Shape): Shape {
  const start = node.field('initializer');
  return start ? { is: 'block', statements: [start, node.as(shape)] } : shape;
}

function forAt(node: Syntax): Shape {
  const clause = node.children[0];
  if (clause?.kind !== 'range_clause') return read.loop(node, clause?.field('initializer'));
  const names = clause.field('left')?.children ?? [];
  const targets = names.map(({ text: name }) => ({ name, steps: ['*'] }));
  return read.loop(node, clause.as({ is: 'assign', targets, value: clause.field('right'), declares: true }));
}

const casesIn = (node: Syntax): read.Case[] =>
  node.children
    .filter(({ kind }) => kind.endsWith('_case'))
    .map((each) => ({
      node: each,
      label: each.kind === 'default_case' ? undefined : (each.field('value')?.children[0] ?? NOTHING),
      body: each.children.filter(({ kind }) => kind === 'statement_list'),
    }));

const grammar: Grammar = {
  ...read.all('int_literal float_literal true false nil', read.literal),
  ...read.all('interpreted_string_literal raw_string_literal rune_literal', read.quoted),
  ...read.all('source_file statement_list', read.block),
  ...read.all(
    'block expression_statement parenthesized_expression literal_element variadic_argument type_assertion_expression slice_expression',
    read.firstChild,
  ),
  ...read.all('type_conversion_expression composite_literal', read.lastChild),
  ...read.all('return_statement continue_statement goto_statement', read.exit),
  ...read.all('function_declaration method_declaration func_literal', functionAt),
  ...read.all('short_var_declaration assignment_statement', assignment),
  ...read.all(
    'var_declaration var_spec_list const_declaration import_declaration import_spec_list',
    declarations,
  ),
  ...read.all('var_spec const_spec', (node) =>
    assigned(node, node.fields('name'), node.field('value')?.children ?? [], true, node.field('type')?.text),
  ),
  import_spec(node) {
    const path = node
      .part('path')
      .text.replace(/"|\/v\d+"/g, '')
      .replace(/.*\//, '');
    return {
      is: 'assign',
      targets: [{ name: node.field('name')?.text ?? path }],
      value: node.as({ is: 'module', path }),
    };
  },
  identifier: read.name,
  literal_value: ({ children }) =>
    children[0]?.kind === 'keyed_element'
      ? { is: 'record', entries: children }
      : { is: 'list', items: children },
  keyed_element: ({ children: [key, value = NOTHING] }) => ({
    is: 'pair',
    name: key?.text.replaceAll('"', '') ?? '',
    value,
  }),
  selector_expression: read.member,
  index_expression: read.index,
  call_expression: (node) => read.call(node, node.children[0], node.children.at(-1)?.children ?? []),
  binary_expression: read.binary,
  unary_expression: (node) => (/^[&*]/.test(node.text) ? read.firstChild(node) : read.unary(node)),
  break_statement: read.leaveLoop,
  if_statement: (node) => initialised(node, read.conditional(node)),
  for_statement: forAt,
  expression_switch_statement: (node) =>
    initialised(node, read.switchOver(node.field('value'), casesIn(node))),
  ...read.all('type_switch_statement select_statement', (node) => read.switchOver(undefined, casesIn(node))),
};

const NOT_TEXT = /^(\[\]|\*)?(u?int\d*|float\d+|bool|time\.\w+|uuid\.UUID)$/;
const REQUEST = '(?:http\\.Request|(?:gin|echo)\\.Context\\.Request)';
const SOURCES = [
  `${REQUEST}\\.(?:URL|Form|PostForm|FormValue|PostFormValue|PathValue|Header|Body|Cookies?|Referer|UserAgent|RequestURI)`,
  '(?:gin\\.Context|echo\\.Context|fiber\\.Ctx)\\.(?:(?:Default|Get)?(?:Query|PostForm)(?:Array)?|Params?|QueryParams?|FormValue|GetHeader|GetRawData|Cookies?|Body)',
  'mux\\.Vars|chi\\.URLParam|httprouter\\.Params\\.ByName',
];

export const go: Language = {
  grammar,
  sources: new RegExp(`^(?:${SOURCES.join('|')})$`),
  // A package's constants lie in any of its files.
  global: HARMLESS,
  parameter({ type = '' }) {
    if (NOT_TEXT.test(type)) return HARMLESS;
    return { ...(type === 'string' ? PARAMETER : UNKNOWN), path: type.replace(/^\*/, '') };
  },
  declared(type, value) {
    if (NOT_TEXT.test(type)) return HARMLESS;
    return {
      ...(type === '[]string' && value.parts.length === 0 ? listOf([]) : value),
      path: type.replace(/^\*/, ''),
    };
  },
  sinks: [
    sqlSink({
      statements:
        '(?:Query(?:Row)?x?|(?:Must|Named)?Exec|Preparex?|Select|Get)(?:Context)?|NamedQuery|Raw|SQL',
      fragments: 'Where|Or|Having|Order|OrderBy|Joins',
      certain:
        /(^|\.)(db|DB|tx|Tx)\.((Query(Row)?|Exec|Prepare)(Context)?|Raw)$|(^|\.)(db|DB)\.(\w+\.)*Order$/,
    }),
    {
      rule: 'command-injection',
      names: 'Command|CommandContext',
      path: /^exec\.\w+$/,
      dangersIn: ({ path, args }) => commandLine(path.endsWith('Context') ? args.slice(1) : args),
    },
  ],
};
