import { hash } from 'node:crypto';

/** The neighbours on the way from a leaf up to the root. */
export type MerklePath = ({ left: string } | { right: string })[];

const leafOf = (line: string) => hash('sha256', `leaf ${line}`, 'base64url');
const nodeOf = (left: string, right: string) => hash('sha256', `node ${left} ${right}`, 'base64url');

/** Lets a bundle prove that a seal covers its messages, without showing the seal's other traces. */
export class MerkleTree {
  readonly root: string;
  readonly #levels: string[][] = [];

  constructor(lines: readonly string[]) {
    let level = lines.map(leafOf);
    while (level.length > 1) {
      this.#levels.push(level);
      level = parentsOf(level);
    }
    this.root = level[0] ?? '';
  }

  pathOf(leaf: number): MerklePath {
    return this.#levels.flatMap((level, height): MerklePath => {
      const at = leaf >> height;
      const neighbour = level[at ^ 1];
      if (neighbour === undefined) return [];
      return [at % 2 === 0 ? { right: neighbour } : { left: neighbour }];
    });
  }
}

/** A last node without a partner moves up as it is. */
function parentsOf(level: string[]): string[] {
  const parents: string[] = [];
  for (let at = 0; at < level.length; at += 2) {
    const [left = '', right] = [level[at], level[at + 1]];
    parents.push(right === undefined ? left : nodeOf(left, right));
  }
  return parents;
}

export const rootFrom = (line: string, path: MerklePath): string =>
  path.reduce(
    (node, step) => ('left' in step ? nodeOf(step.left, node) : nodeOf(node, step.right)),
    leafOf(line),
  );
