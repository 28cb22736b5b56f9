import type { Block, Document, Inline } from '../../../schemas/document.ts';
import type { Reply } from '../../../schemas/ports/reply.ts';
import { renderWithin } from '../../kit/markup/within.ts';
import { webUrl } from '../../kit/payload/url.ts';

const LONGEST_TEXT = 32_767;

/** Parts what Jira would read as markup but has no escape for. Cloud and Data Center disagree about entities. */
const GAP = '\u200b';
const NEEDS_GAP_AFTER = /\\(?![\p{L}\p{N}])|&(?=#|\w+;)|:(?=\/\/|-?[PD](?![a-z\d]))|(?<=mailto|file):/giu;
const ALWAYS_MARKUP =
  /[{}[\]|!]|\?(?=\?)|(?<=\?)\?|\((?=(?:[ynix/+?*!-]|on|off|\*[rgby]|flag\w{0,3})\))|(?<=[:;]-?)[()]/;
/** Within a word these are plain, so `snake_case` is sent as it is. */
const MARKUP_AT_WORD_EDGE = /(?<![A-Za-z0-9])[-*_+^~]|[-*_+^~](?![A-Za-z0-9])/;
const NEEDS_ESCAPE = new RegExp(`${ALWAYS_MARKUP.source}|${MARKUP_AT_WORD_EDGE.source}`, 'g');
const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;

const literal = (text: string) => text.replace(NEEDS_GAP_AFTER, `$&${GAP}`).replace(NEEDS_ESCAPE, '\\$&');
const flat = (text: string) => text.replace(LINE_BREAK, ' ');
const asProse = (line: string) =>
  line
    .trim()
    .replace(/^#/, '\\#')
    .replace(/^(h[1-6]|bq)\./i, `$1${GAP}.`);

/** Cloud reads the text of a bold span or a link twice, and the first reading uses up the escapes. */
const isPlain = (text: string) => asProse(literal(flat(text))) === text.trim();

/** An effect must touch its text, so the spaces around it stay outside. */
function effect(open: string, text: string, close: string): string {
  const core = text.trim();
  if (!core) return flat(text);
  return `${/^\s/.test(text) ? ' ' : ''}${open}${literal(flat(core))}${close}${/\s$/.test(text) ? ' ' : ''}`;
}

function link(text: string, url: string): string {
  const target = webUrl(url);
  if (!target) return literal(flat(text));
  const href = target.href.replace(/[[\]{}|!\\^]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const label = flat(text).trim();
  if (text === url || !label)
    return isPlain(href.replace('://', '')) ? `[${href}]` : link(target.hostname, url);
  return isPlain(label) ? `[${label}|${href}]` : `${literal(label)} [link|${href}]`;
}

function renderInline(node: Inline): string {
  switch (node.type) {
    case 'text':
      return literal(node.text);
    case 'strong':
      return isPlain(node.text) ? effect('*', node.text, '*') : literal(flat(node.text));
    case 'code':
      return effect('{{', node.text, '}}');
    case 'link':
      return link(node.text, node.url);
  }
}

/** Neighbours that touch are parted, since an effect needs a word's edge and two halves can make markup. */
function renderInlines(nodes: Inline[]): string {
  const parts = nodes.map(renderInline).filter(Boolean);
  const touches = (before: string, after: string) =>
    !/\s/.test(before.slice(-1)) && !/^(?:\s|[,.:;)](?:\s|$))/.test(after);
  return parts.map((part, index) => (touches(parts[index - 1] ?? ' ', part) ? GAP : '') + part).join('');
}

const oneLine = (nodes: Inline[]) => asProse(flat(renderInlines(nodes)));
/** Cloud ends a cell even at an escaped bar. */
const cell = (nodes: Inline[]) =>
  oneLine(nodes.map((node) => ({ ...node, text: node.text.replaceAll('|', '¦') })));
const row = (bar: string, cells: string[]) => `${bar} ${cells.join(` ${bar} `)} ${bar}`;

/** Nothing can be escaped within a block, so it takes the macro that its text does not name. */
function codeBlock(text: string): string {
  const code = text.replace(/\n$/, '');
  if (!/\{noformat/i.test(code)) return `{noformat}\n${code}\n{noformat}`;
  return `{code:none}\n${code.replace(/\{(?=code)/gi, `{${GAP}`)}\n{code}`;
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case 'heading':
      return `h3. ${oneLine(block.content)}`;
    case 'paragraph':
      return renderInlines(block.content).split(LINE_BREAK).map(asProse).join('\n');
    case 'list':
      return block.items.map((item) => `* ${oneLine(item)}`).join('\n');
    case 'table': {
      const header = block.columns.map((text) => cell([{ type: 'text', text }]));
      return [row('||', header), ...block.rows.map((cells) => row('|', cells.map(cell)))].join('\n');
    }
    case 'code':
      return codeBlock(block.text);
    case 'rule':
      return '----';
  }
}

export const renderWiki = (document: Document): string => document.map(renderBlock).join('\n\n');

/** A reply as a comment's body or a ticket's description. */
export const wikiOf = (reply: Reply): string => renderWithin(LONGEST_TEXT, reply, renderWiki);
