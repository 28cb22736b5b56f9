import type { Block, Document, Inline } from '../../schemas/document.ts';
import type { Reply } from '../../schemas/ports/reply.ts';
import { oneLine } from '../../text/wording.ts';
import { renderPlain } from '../kit/markup/plain.ts';
import { renderWithin } from '../kit/markup/within.ts';
import { webUrl } from '../kit/payload/url.ts';

const LONGEST_SECTION = 3000;

/** Slack has no escape for anything but `&`, `<` and `>`, so other markup is parted by an invisible space. */
const GAP = '\u200b';
const NEEDS_GAP_AFTER = /@(?=\w)|:(?=\/\/)|(?<![A-Za-z0-9])[*_~]/g;

const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const withoutBackticks = (text: string) => text.replaceAll('`', 'ˋ');
const literal = (text: string) => escaped(withoutBackticks(text)).replace(NEEDS_GAP_AFTER, `$&${GAP}`);

/** A style must touch its text, and ends with the line. */
function styled(sign: string, text: string): string {
  const flat = text.replace(/\s+/g, ' ');
  return flat.replace(/\S(?:.*\S)?/, (core) => sign + core + sign);
}

function link(text: string, url: string): string {
  const target = webUrl(url);
  if (!target) return literal(text);
  const href = escaped(target.href.replace(/[|`]/g, encodeURIComponent));
  return text === url ? `<${href}>` : `<${href}|${literal(oneLine(text))}>`;
}

function renderInline(node: Inline): string {
  switch (node.type) {
    case 'text':
      return literal(node.text);
    case 'strong':
      return styled('*', literal(node.text));
    case 'code':
      return styled('`', escaped(withoutBackticks(node.text)));
    case 'link':
      return link(node.text, node.url);
  }
}

const line = (nodes: Inline[]) => nodes.map(renderInline).join('');
const codeBlock = (text: string) =>
  `\`\`\`\n${escaped(text.trimEnd()).replace(/`(?=`)/g, `\`${GAP}`)}\n\`\`\``;

function renderBlock(block: Block): string {
  switch (block.type) {
    case 'heading':
      return styled(
        '*',
        line(block.content.map((node) => (node.type === 'strong' ? { ...node, type: 'text' } : node))),
      );
    case 'paragraph':
      return line(block.content);
    case 'list':
      return block.items.map((item) => `• ${line(item)}`).join('\n');
    case 'table':
      return codeBlock(renderPlain([block]));
    case 'code':
      return codeBlock(block.text);
    case 'rule':
      return '———';
  }
}

export const renderSlack = (document: Document): string => document.map(renderBlock).join('\n\n');

/** `text` is the notification. `verbatim` keeps Slack from making mentions and links of plain words. */
export const slackMessage = (reply: Reply) => ({
  text: literal(oneLine(reply.report.title.replaceAll('`', ''))),
  blocks: [
    {
      type: 'section',
      text: { type: 'mrkdwn', verbatim: true, text: renderWithin(LONGEST_SECTION, reply, renderSlack) },
    },
  ],
  parse: 'none',
  unfurl_links: false,
  unfurl_media: false,
});
