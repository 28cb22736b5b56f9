import { BadInput } from '../../../schemas/errors.ts';
import { decodeEntities, decodeText, type Element, scanXml } from './xml.ts';

const MOST_ELEMENTS = 1_000_000;

export interface Branch {
  element: Element;
  children: Branch[];
}

/** Only the named elements are kept, each under the nearest kept one. `xml.ts` explains the two kinds. */
export function readTree(xml: string, names: { structural: string[]; textual: string[] }): Branch {
  const [structural, textual] = [new Set(names.structural), new Set(names.textual)];
  const isKept = (name: string) => structural.has(name) || textual.has(name);
  const document: Branch = { element: { name: '', attributes: new Map() }, children: [] };
  const open = [document];
  let elements = 0;
  scanXml(xml, {
    structural,
    textual,
    open(element) {
      if (!isKept(element.name)) return;
      if (++elements > MOST_ELEMENTS)
        throw new BadInput(`the XML has more than ${MOST_ELEMENTS.toLocaleString('en')} elements`);
      const branch = { element, children: [] };
      open.at(-1)?.children.push(branch);
      open.push(branch);
    },
    close(name) {
      if (isKept(name)) open.pop();
    },
  });
  return document;
}

export function attribute(of: { element: Element } | undefined, name: string): string | undefined {
  const value = of?.element.attributes.get(name);
  return value ? decodeEntities(value) : undefined;
}

export const childrenOf = (branch: Branch | undefined, ...names: string[]): Branch[] =>
  branch?.children.filter(({ element }) => names.includes(element.name)) ?? [];

/** The outermost elements of that name, at any depth. */
export const findAll = (branch: Branch, name: string): Branch[] =>
  branch.children.flatMap((child) => (child.element.name === name ? child : findAll(child, name)));

export const textOf = (branches: { element: Element }[] = []): string =>
  branches.map(({ element }) => decodeText(element.content ?? '').trim()).join('\n');

/** The text of the children with these names, if there is any. */
export const textIn = (branch: Branch | undefined, ...names: string[]): string | undefined =>
  textOf(childrenOf(branch, ...names)).trim() || undefined;
