import { type Arm, type Code, type Grammar, NOTHING, type Shape, type Syntax } from '../flow/code.ts';

type Reader = Grammar[string];

/** One reader for several kinds of node, with spaces between their names. */
export const all = (kinds: string, reader: Reader): Grammar =>
  Object.fromEntries(
    kinds
      .trim()
      .split(/\s+/)
      .map((kind) => [kind, reader]),
  );

export const name: Reader = ({ text }) => ({ is: 'name', key: text });
export const literal: Reader = ({ text }) => ({ is: 'literal', value: text });
export const block: Reader = ({ children }) => ({ is: 'block', statements: children });
export const list: Reader = ({ children }) => ({ is: 'list', items: children });
export const exit: Reader = ({ children }) => ({ is: 'exit', value: children[0] });
export const leaveLoop: Reader = () => ({ is: 'exit', isBreak: true });

/** For brackets, casts and the like, which change nothing about a value. */
export const firstChild: Reader = ({ children }) => (children[0] ?? NOTHING).shape;
export const lastChild: Reader = ({ children }) => (children.at(-1) ?? NOTHING).shape;

export const unescaped = (text: string): string =>
  text.replace(/\\(.)/gs, (_, sign) =>
    /[nrt\n]/.test(sign) ? ' ' : sign === "'" || sign === '"' ? sign : `\\${sign}`,
  );

export const quoted: Reader = ({ text }) => {
  const quote = text.startsWith('"""') ? 3 : 1;
  return { is: 'literal', value: unescaped(text.slice(quote, -quote)) };
};

export const binary: Reader = (node) => ({
  is: 'binary',
  operator: node.part('operator').text,
  left: node.part('left'),
  right: node.part('right'),
});

export const unary: Reader = ({ text, children }) =>
  text.startsWith('!') ? { is: 'not', operand: children[0] ?? NOTHING } : { is: 'other', children };

export const member: Reader = ({ text, children }) => ({
  is: 'member',
  key: text,
  object: children[0] ?? NOTHING,
  name: children.at(-1)?.text ?? '',
});

export const index: Reader = ({ text, children }) => ({
  is: 'index',
  key: text,
  object: children[0] ?? NOTHING,
  index: children.at(-1) ?? NOTHING,
});

export function call(node: Syntax, callee: Code | undefined, args: Code[]): Shape {
  const { text: key } = node;
  const shape = callee?.shape;
  if (shape?.is === 'name') return { is: 'call', key, name: shape.key, line: node.line, args };
  if (shape?.is !== 'member') return { is: 'other', children: [callee ?? NOTHING, ...args] };
  // In a chain of calls, the one that matters is on the line of its name.
  const line = node.line + shape.key.split('\n').length - 1;
  return { is: 'call', key, receiver: shape.object, name: shape.name, line, args };
}

/** `left = right`, or `left += right`. */
export function assignment(node: Syntax, left: Code, operator: string, right: Code): Shape {
  const value =
    operator === '=' ? right : node.as({ is: 'binary', operator: operator.slice(0, -1), left, right });
  return { is: 'assign', targets: [{ name: left.text }], value };
}

/** `if` and the conditional operator. A chain of `else if` becomes one branch. */
export function conditional(node: Syntax): Shape {
  const first = { condition: node.part('condition'), body: node.part('consequence') };
  const otherwise = node.field('alternative');
  if (!otherwise) return { is: 'branch', arms: [first] };
  const { shape } = otherwise;
  if (shape.is === 'branch' && /^(else\s+)?if\b/.test(otherwise.text))
    return { ...shape, arms: [first, ...shape.arms] };
  return { is: 'branch', arms: [first, { body: otherwise }], isExhaustive: true };
}

/** For `if` and `while`, whose condition may assign, as in `if ((a = next()) != null)`. */
export const withAssignments =
  (kind: string, reader: Reader): Reader =>
  (node) => {
    const condition = /[^=!<>]=[^=>]/.test(node.text.split(/[{\n]/, 1)[0] ?? '')
      ? node.field('condition')
      : undefined;
    const assignments = condition?.descendants(kind) ?? [];
    return assignments.length > 0
      ? { is: 'block', statements: [...assignments, node.as(reader(node))] }
      : reader(node);
  };

const sequence = (node: Syntax, statements: (Code | undefined)[]): Code =>
  node.as({ is: 'block', statements: statements.filter((each) => each !== undefined) });

/** A loop's body may not run at all. What one round leaves to the next is not followed. */
export const loop = (node: Syntax, start?: Code): Shape => ({
  is: 'branch',
  arms: [{ condition: node.field('condition'), body: sequence(node, [start, node.field('body')]) }],
});

export function attempt(node: Syntax, resources: Code[] = []): Shape {
  const isHandler = ({ kind }: Syntax) => /^(catch|except)/.test(kind);
  const handlers = node.as({ is: 'branch', arms: node.children.filter(isHandler).map((body) => ({ body })) });
  const closing = node.children.filter(({ kind }) => /^(else|finally)_clause$/.test(kind));
  return { is: 'block', statements: [...resources, node.part('body'), handlers, ...closing] };
}

export interface Case {
  node: Syntax;
  /** Missing for the default. */
  label?: Code;
  body: Code[];
}

export function switchOver(subject: Code | undefined, cases: Case[]): Shape {
  const arms = cases.map(
    ({ node, label, body }): Arm => ({
      condition:
        label && subject ? node.as({ is: 'binary', operator: '==', left: subject, right: label }) : label,
      body: (body.length === 1 && body[0]) || sequence(node, body),
    }),
  );
  return { is: 'branch', arms, isExhaustive: cases.some(({ label }) => !label) };
}

/** `assert condition` */
export function assertion(node: Syntax): Shape {
  const condition = node.as({ is: 'not', operand: node.children[0] ?? NOTHING });
  return { is: 'branch', arms: [{ condition, body: { ...NOTHING, shape: { is: 'exit' } } }] };
}
