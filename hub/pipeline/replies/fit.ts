import type { Block, Document, Inline } from '../../../schemas/document.ts';
import { clip } from '../../../text/wording.ts';

/** What a renderer is likely to add around one node. */
const MARKUP = 8;
const CUT_NOTICE: Block = {
  type: 'paragraph',
  content: [{ type: 'text', text: 'Shortened to fit. The trace has the rest.' }],
};

const sum = (sizes: number[]) => sizes.reduce((total, size) => total + size, 0);
const lineSize = (line: Inline[]) =>
  sum(line.map((node) => MARKUP + node.text.length + (node.type === 'link' ? node.url.length : 0)));
const rowSize = (row: Inline[][]) => MARKUP + sum(row.map(lineSize));

function blockSize(block: Block): number {
  switch (block.type) {
    case 'heading':
    case 'paragraph':
      return lineSize(block.content);
    case 'list':
      return rowSize(block.items);
    case 'table':
      return block.columns.join().length + sum(block.rows.map(rowSize));
    case 'code':
      return MARKUP + block.text.length;
    case 'rule':
      return MARKUP;
  }
}

export const sizeOf = (document: Document): number => sum(document.map(blockSize));

function takeWithin<Item>(items: Item[], room: number, size: (item: Item) => number): Item[] {
  let left = room;
  const end = items.findIndex((item) => {
    left -= size(item);
    return left < 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

function shorten(block: Block, room: number): Block[] {
  if (room < 10 * MARKUP) return [];
  switch (block.type) {
    case 'heading':
    case 'paragraph':
      return [
        {
          ...block,
          content: [
            { type: 'text', text: clip(block.content.map(({ text }) => text).join(''), room - MARKUP) },
          ],
        },
      ];
    case 'list': {
      const items = takeWithin(block.items, room - MARKUP, lineSize);
      return items.length > 0 ? [{ ...block, items }] : [];
    }
    case 'table': {
      const rows = takeWithin(block.rows, room - block.columns.join().length, rowSize);
      return rows.length > 0 ? [{ ...block, rows }] : [];
    }
    // Half a patch would look like a whole one.
    case 'code':
      return block.language === 'diff' ? [] : [{ ...block, text: clip(block.text, room - MARKUP) }];
    case 'rule':
      return [];
  }
}

/** Keeps the beginning of a document, which is where the answer is, and says so when it leaves something out. */
export function fitDocument(document: Document, maxLength: number): Document {
  if (sizeOf(document) <= maxLength) return document;
  const room = maxLength - blockSize(CUT_NOTICE);
  const whole = takeWithin(document, room, blockSize);
  const next = document[whole.length];
  return [...whole, ...(next ? shorten(next, room - sizeOf(whole)) : []), CUT_NOTICE];
}
