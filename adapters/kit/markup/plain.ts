import type { Block, Document, Inline } from '../../../schemas/document.ts';
import { inColumns } from '../../../text/wording.ts';

const line = (nodes: Inline[]): string =>
  nodes
    .map((node) =>
      node.type === 'link' && node.url !== node.text ? `${node.text} (${node.url})` : node.text,
    )
    .join('');

function renderBlock(block: Block): string {
  switch (block.type) {
    case 'heading':
    case 'paragraph':
      return line(block.content);
    case 'list':
      return block.items.map((item) => `- ${line(item)}`).join('\n');
    case 'table':
      return inColumns([block.columns, ...block.rows.map((row) => row.map(line))]).join('\n');
    case 'code':
      return block.text.trimEnd().replace(/^/gm, '    ');
    case 'rule':
      return '---';
  }
}

export const renderPlain = (document: Document): string => document.map(renderBlock).join('\n\n');
