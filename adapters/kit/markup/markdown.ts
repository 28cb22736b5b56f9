import type { Block, Document, Inline } from '../../../schemas/document.ts';
import { backticksAround, renderLine } from './markdown-line.ts';

/** Some languages are drawn or run instead of shown (mermaid, math, suggestion), so only these are named. */
const LANGUAGES = new Set(
  `bash c cc cjs cpp cs csharp css diff go groovy h hpp html ini java javascript js json jsx kotlin kt mjs php
  promql py python rb rs ruby rust scala sh shell sql swift text toml ts tsx typescript xml yaml yml`.split(
    /\s+/,
  ),
);

/** Takes no room and shows nothing. */
export const WORD_JOINER = '\u2060';

const printable = (text: string) => text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
const cleaned = (nodes: Inline[]) => nodes.map((node) => ({ ...node, text: printable(node.text) }));
const line = (nodes: Inline[]) => renderLine(cleaned(nodes));

/** A code block that its text cannot end. `info` is written as it is. */
export function fenced(code: string, info = ''): string {
  const text = printable(code);
  const fence = backticksAround(text, 3);
  const lines = [fence + info, ...(text === '' ? [] : text.replace(/\n$/, '').split('\n')), fence];
  // GitLab runs a line that starts with a slash. Markdown takes a fence's indentation off each line again.
  const indent = lines.some((each) => /^\/\w/.test(each)) ? ' ' : '';
  return lines.map((each) => indent + each).join('\n');
}

function paragraph(nodes: Inline[]): string {
  const lines: Inline[][] = [[]];
  for (const node of cleaned(nodes)) {
    const parts = node.type === 'text' ? node.text.split('\n') : [node.text];
    for (const [index, text] of parts.entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push({ ...node, text });
    }
  }
  return lines
    .map(renderLine)
    .join('\n')
    .trim()
    .replace(/\n+/g, (breaks) => (breaks.length > 1 ? '\n\n' : '  \n'));
}

/** Parsers disagree on a pipe that follows a backslash, so the two are kept apart. */
const cell = (nodes: Inline[]) => line(nodes).replaceAll('\\|', `\\${WORD_JOINER}|`).replaceAll('|', '\\|');

function table(columns: string[], rows: Inline[][][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), Math.max(1, columns.length));
  const row = (cellAt: (column: number) => string) =>
    `| ${Array.from({ length: width }, (_, column) => cellAt(column)).join(' | ')} |`;
  return [
    row((column) => cell([{ type: 'text', text: columns[column] ?? '' }])),
    row(() => '---'),
    ...rows.map((cells) => row((column) => cell(cells[column] ?? []))),
  ].join('\n');
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case 'heading':
      // A heading drops the hashes that it ends with.
      return `### ${line(block.content).replace(/#$/, '# #')}`;
    case 'paragraph':
      return paragraph(block.content);
    case 'list':
      return block.items.map((item) => `- ${line(item)}`).join('\n');
    case 'table':
      return table(block.columns, block.rows);
    case 'code':
      return fenced(block.text, block.language && LANGUAGES.has(block.language) ? block.language : '');
    case 'rule':
      return '***';
  }
}

/** Markdown for GitHub, GitLab and Gitea, in which all of the document's text stays text. */
export const renderMarkdown = (document: Document): string =>
  document.map(renderBlock).filter(Boolean).join('\n\n');
