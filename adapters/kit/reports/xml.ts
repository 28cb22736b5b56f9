import { BadInput } from '../../../schemas/errors.ts';
import { DEEPEST_NESTING } from '../payload/json.ts';

/** Attribute values and content are as written: `decodeText` and `decodeEntities` read them when needed. */
export interface Element {
  name: string;
  attributes: Map<string, string>;
  content?: string;
}

export interface XmlReader {
  /** These hold what a program printed, so whatever stands before their end tag is text. */
  textual: ReadonlySet<string>;
  /** These must be closed. Any other that is left open is taken for a stray `<` in text. */
  structural: ReadonlySet<string>;
  open(element: Element): void;
  close(name: string): void;
}

const MARKUP = /<(?:!--|!\[CDATA\[|!ENTITY|\?xml |(\/?)([A-Za-z_][\w:.-]*)(?=[\s/>]|$))/g;
const ATTRIBUTE = /\s*([^\s=<>"'/]+)\s*=\s*(["'])/y;
const TAG_END = /\s*(\/?)>/y;
/** A quote ends a value only where the tag can go on after it, since some runners do not escape quotes. */
const VALUE_END = /["'](?=\s*(?:\/?>|[^\s=<>"'/]+\s*=\s*["']))/g;
const SECTION_ENDS: Record<string, string> = { '<!--': '-->', '<![CDATA[': ']]>' };
const NAMED_ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));

const cutShort = (where: string) => new BadInput(`the XML is cut short: it ends inside ${where}`);

function matchAt(pattern: RegExp, xml: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(xml);
}

/** An entity that XML itself does not define stays as it is written. */
export const decodeEntities = (text: string): string =>
  text.replace(/&(?:#(\d{1,7})|#x([\da-fA-F]{1,6})|([a-z]{2,4}));/g, (written, decimal, hex, name) => {
    if (name) return NAMED_ENTITIES.get(name) ?? written;
    const code = decimal ? Number(decimal) : Number.parseInt(hex, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : written;
  });

export const decodeText = (content: string): string =>
  content
    .replace(/\r\n?/g, '\n')
    .split(/<!\[CDATA\[(.*?)(?:\]\]>|$)/s)
    .map((part, index) => (index % 2 === 1 ? part : decodeEntities(part)))
    .join('');

/** Goes through XML once, forgiving what test runners get wrong but never a missing end. It expands no entity. */
class Scanner {
  #position = 0;
  readonly #open: string[] = [];
  readonly #lastTagEnd: number;
  /** A declaration promises a document, which may be the second in the file. */
  #awaitsRoot = false;

  constructor(
    private readonly xml: string,
    private readonly reader: XmlReader,
  ) {
    this.#lastTagEnd = xml.lastIndexOf('>');
  }

  scan(): void {
    for (let found = this.#next(MARKUP); found; found = this.#next(MARKUP)) {
      const [opening, slash, name] = found;
      if (opening === '<!ENTITY') throw new BadInput('the XML declares entities, which are never expanded');
      if (this.#position > this.#lastTagEnd) throw cutShort('a tag');
      if (opening === '<?xml ') this.#awaitsRoot = true;
      else if (!name) this.#skipSection(opening);
      else if (slash) this.#endTag(name);
      else this.#startTag(name);
    }
    const unclosed = this.#open.findLast((name) => this.reader.structural.has(name));
    if (unclosed) throw cutShort(`<${unclosed}>`);
    if (this.#awaitsRoot) throw cutShort('its declaration');
  }

  #next(pattern: RegExp): RegExpExecArray | null {
    const found = matchAt(pattern, this.xml, this.#position);
    if (found) this.#position = pattern.lastIndex;
    return found;
  }

  #skipSection(opening: string): void {
    const ending = SECTION_ENDS[opening] ?? '';
    const end = this.xml.indexOf(ending, this.#position);
    if (end < 0) throw cutShort(opening);
    this.#position = end + ending.length;
  }

  #startTag(name: string): void {
    const { textual, structural } = this.reader;
    const element: Element = { name, attributes: this.#attributes(name) };
    const end = this.#next(TAG_END);
    if (!end) {
      if (this.#position > this.#lastTagEnd) throw cutShort(`<${name}>`);
      if (structural.has(name) || textual.has(name)) throw this.#broken(`a <${name}> tag cannot be read`);
      return;
    }
    if (!end[1] && textual.has(name)) element.content = this.#content(name);
    this.#awaitsRoot = false;
    this.reader.open(element);
    if (end[1] || textual.has(name)) this.reader.close(name);
    else if (this.#open.push(name) > DEEPEST_NESTING)
      throw new BadInput(`the XML is nested deeper than ${DEEPEST_NESTING} levels`);
  }

  #attributes(element: string): Map<string, string> {
    const attributes = new Map<string, string>();
    for (let found = this.#next(ATTRIBUTE); found; found = this.#next(ATTRIBUTE)) {
      const [, name = '', quote] = found;
      const start = this.#position;
      let end = this.#next(VALUE_END);
      while (end && end[0] !== quote) end = this.#next(VALUE_END);
      if (!end) throw cutShort(`<${element}>`);
      attributes.set(name, this.xml.slice(start, end.index));
    }
    return attributes;
  }

  #content(element: string): string {
    const start = this.#position;
    for (let found = this.#next(MARKUP); found; found = this.#next(MARKUP)) {
      const [opening, slash, name = ''] = found;
      if (opening === '<![CDATA[') this.#skipSection(opening);
      else if (slash && name === element) return this.xml.slice(start, found.index);
      else if (slash && this.reader.structural.has(name)) throw this.#broken(`<${element}> is not closed`);
    }
    throw cutShort(`<${element}>`);
  }

  #endTag(name: string): void {
    const depth = this.#open.lastIndexOf(name);
    if (depth < 0) {
      if (this.reader.structural.has(name)) throw this.#broken(`</${name}> closes nothing`);
      return;
    }
    for (const inner of this.#open.splice(depth + 1).reverse()) {
      if (this.reader.structural.has(inner)) throw this.#broken(`<${inner}> is not closed`);
      this.reader.close(inner);
    }
    this.#open.pop();
    this.reader.close(name);
  }

  #broken(problem: string): BadInput {
    const line = this.xml.slice(0, this.#position).split('\n').length;
    return new BadInput(`the XML is broken at line ${line}: ${problem}`);
  }
}

export const scanXml = (xml: string, reader: XmlReader): void => new Scanner(xml, reader).scan();
