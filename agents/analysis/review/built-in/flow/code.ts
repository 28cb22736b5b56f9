import type { SgNode } from '@ast-grep/napi';

/** A piece of code, in terms that every language shares. */
export interface Code {
  readonly text: string;
  readonly line: number;
  readonly shape: Shape;
}

/** A name that an assignment or a call gives a value to. */
export interface Binding {
  name: string;
  /** The members that lead from the whole value to this name's, when it is destructured. */
  steps?: string[];
  type?: string;
}

export interface Parameter extends Binding {
  line: number;
  /** Its annotations, decorators or default. */
  marks?: string;
}

export interface Arm {
  condition?: Code;
  body: Code;
}

export type Shape =
  | { is: 'literal'; value: string }
  | { is: 'name'; key: string }
  | { is: 'module'; path: string }
  | { is: 'template'; parts: (Code | string)[] }
  | { is: 'list'; items: Code[] }
  | { is: 'record'; entries: Code[] }
  /** An entry of a record, or an argument given by name. */
  | { is: 'pair'; name: string; value: Code }
  | { is: 'member'; key: string; object: Code; name: string }
  | { is: 'index'; key: string; object: Code; index: Code }
  | { is: 'call'; key: string; receiver?: Code; name: string; line: number; args: Code[] }
  | { is: 'binary'; operator: string; left: Code; right: Code }
  | { is: 'not'; operand: Code }
  /** One that `declares` hides an outer variable of the same name until its block ends. */
  | { is: 'assign'; targets: Binding[]; value?: Code; declares?: boolean }
  | { is: 'block'; statements: Code[] }
  /** At most one arm runs, or exactly one if it `isExhaustive`. Loops and `catch` are branches too. */
  | { is: 'branch'; arms: Arm[]; isExhaustive?: boolean }
  | { is: 'function'; parameters(): Parameter[]; body: Code; decorators?: string }
  | { is: 'exit'; value?: Code; isBreak?: boolean }
  | { is: 'other'; children: Code[] };

export type ShapeOf<Kind extends Shape['is']> = Extract<Shape, { is: Kind }>;

/** How to read each kind of node of one grammar. */
export type Grammar = Record<string, (node: Syntax) => Shape>;

export const NOTHING: Code = { text: '', line: 0, shape: { is: 'other', children: [] } };

/** A node of the tree. Each question to the parser costs microseconds, so nothing is read until it is needed. */
export class Syntax implements Code {
  readonly #node: SgNode;
  readonly #grammar: Grammar;
  #kind?: string;
  #text?: string;
  #line?: number;
  #shape?: Shape;
  #children?: Syntax[];

  constructor(node: SgNode, grammar: Grammar) {
    this.#node = node;
    this.#grammar = grammar;
  }

  get kind(): string {
    this.#kind ??= String(this.#node.kind());
    return this.#kind;
  }

  get text(): string {
    this.#text ??= this.#node.text();
    return this.#text;
  }

  get line(): number {
    this.#line ??= this.#node.range().start.line + 1;
    return this.#line;
  }

  get shape(): Shape {
    this.#shape ??= this.#grammar[this.kind]?.(this) ?? { is: 'other', children: this.children };
    return this.#shape;
  }

  /** The named ones, without comments. */
  get children(): Syntax[] {
    this.#children ??= this.#wrap(this.#node.namedChildren()).filter(({ kind }) => !kind.endsWith('comment'));
    return this.#children;
  }

  field(name: string): Syntax | undefined {
    const node = this.#node.field(name);
    return node ? new Syntax(node, this.#grammar) : undefined;
  }

  fields(name: string): Syntax[] {
    return this.#wrap(this.#node.fieldChildren(name).filter((node) => node.isNamed()));
  }

  /** A field that only broken code lacks. */
  part(name: string): Code {
    return this.field(name) ?? NOTHING;
  }

  descendants(kind: string): Syntax[] {
    return this.#wrap(this.#node.findAll({ rule: { kind } }));
  }

  /** Code that the tree has no node for, in this node's place. */
  as(shape: Shape): Code {
    return { text: this.text, line: this.line, shape };
  }

  /** This node, to be read in another way than its kind says. */
  readAs(kind: string): Syntax {
    const other = new Syntax(this.#node, this.#grammar);
    other.#kind = kind;
    other.#text = this.#text;
    return other;
  }

  #wrap(nodes: SgNode[]): Syntax[] {
    return nodes.map((node) => new Syntax(node, this.#grammar));
  }
}

const isWordCharacter = (character = ''): boolean => /[\w$]/.test(character);

/** Whether the code can concern this variable at all. It spares reading most statements. */
export function mentions({ text }: Code, key: string, countsAt = (_end: number) => true): boolean {
  for (let at = text.indexOf(key); at >= 0 && key; at = text.indexOf(key, at + 1))
    if (
      !isWordCharacter(text[at - 1]) &&
      !isWordCharacter(text[at + key.length]) &&
      countsAt(at + key.length)
    )
      return true;
  return false;
}

/** What a variable, or a member of one, is looked up by. */
export const keyOf = ({ shape }: Code): string | undefined => ('key' in shape ? shape.key : undefined);
