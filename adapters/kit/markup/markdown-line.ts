import type { Inline } from '../../../schemas/document.ts';

/**
 * Forges look for mentions and references after they have rendered a comment, so a backslash does not stop them.
 * Code does. A word that could mean something to Markdown or to a forge is therefore shown as code, letter for letter.
 */
const ACTIVE = new RegExp(
  [
    /[\\`*[\]|~$@]|<.|&[#\w]|\{[+-]/,
    /(?<![\p{L}\p{N}_])_|_(?![\p{L}\p{N}_])/u,
    /[#%^][\p{L}\p{N}]|%"|!\d|GH-\d/u,
    /:\/\/|www\.|(?<!\w):[\w+-]+:/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'iu',
);

/** What stands between two spaces. */
type Word = Inline[];

export function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function codeSpan(raw: string): string {
  const text = raw.replace(/\s/g, ' ');
  const ticks = backticksAround(text, 1);
  const pad = /^[` ]|[` ]$/.test(text) ? ' ' : '';
  return ticks + pad + text + pad + ticks;
}

function link(text: string, url: string): string {
  // A bracket could end the label even inside code, since link definitions are read first.
  const label = renderLine([{ type: 'text', text: text.replaceAll('[', '(').replaceAll(']', ')') }]);
  const target = url
    .replace(/[\\|`()<>]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replace(/&(?=#?\w{1,40};)/g, '\\&');
  return `[${label}](${target})`;
}

/** Only a link to the web stays a link, and only code with something in it stays code. */
function admitted(node: Inline): Inline {
  if (node.type === 'link') {
    const url = URL.parse(node.url);
    if (!url || !/^https?:$/.test(url.protocol)) return { type: 'text', text: node.text };
    return { type: 'link', text: node.text.trim() || url.href, url: url.href };
  }
  return node.text.trim() === '' ? { type: 'text', text: node.text } : node;
}

function wordsOf(nodes: Inline[]): Word[] {
  const words: Word[] = [[]];
  for (const node of nodes.map(admitted)) {
    const parts = node.type === 'code' || node.type === 'link' ? [node.text] : node.text.split(/\s+/);
    for (const [index, text] of parts.entries()) {
      if (index > 0) words.push([]);
      if (text !== '') words.at(-1)?.push({ ...node, text });
    }
  }
  return words.filter((word) => word.length > 0);
}

/** Neighbours of one kind are read as one by Markdown, so they are judged as one. */
function joined(word: Word): Word {
  const pieces: Word = [];
  for (const node of word) {
    const last = pieces.at(-1);
    if (last?.type === node.type && node.type !== 'link') last.text += node.text;
    else pieces.push({ ...node });
  }
  return pieces;
}

function defused(node: Inline, next: Inline | undefined): Inline[] {
  if (node.type !== 'text') return [node];
  const startsMarkup = next !== undefined && /[!<]$/.test(node.text);
  if (startsMarkup) return [{ type: 'code', text: node.text }];
  if (!ACTIVE.test(node.text)) return [node];

  const [, before = '', text = '', after = ''] = /^(\(?)(.+?)([).,;]{0,3})$/s.exec(node.text) ?? [];
  const pieces: Word = [
    { type: 'text', text: before },
    { type: 'code', text },
    { type: 'text', text: after },
  ];
  return pieces.filter((piece) => piece.text !== '');
}

function renderWord(word: Word): string {
  const plain = joined(word.map((node) => (node.type === 'strong' ? { ...node, type: 'text' } : node)));
  return joined(plain.flatMap((node, index) => defused(node, plain[index + 1])))
    .map((node) => {
      if (node.type === 'link') return link(node.text, node.url);
      return node.type === 'code' ? codeSpan(node.text) : node.text;
    })
    .join('');
}

/** One line of Markdown that starts no block and no GitLab quick action, wherever it is put. */
export function renderLine(nodes: Inline[]): string {
  const words = wordsOf(nodes);
  // Markdown takes `**` reliably only at the edge of a word.
  const isStrong = (index: number) => words[index]?.every(({ type }) => type === 'strong') ?? false;
  const edge = (index: number, beside: number) => (isStrong(index) && !isStrong(beside) ? '**' : '');
  return words
    .map((word, index) => edge(index, index - 1) + renderWord(word) + edge(index, index + 1))
    .join(' ')
    .replace(/^[-+=:#>/]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}
