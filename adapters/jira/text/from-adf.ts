import { z } from 'zod';
import { fenced } from './fence.ts';

const Text = z.string().optional().catch(undefined);

/** A node of the Atlassian Document Format. Kinds that we do not know give the text that they hold. */
export const AdfNode = z.object({
  type: z.string(),
  text: Text,
  attrs: z.object({ text: Text, url: Text, language: Text, title: Text }).optional().catch(undefined),
  marks: z.array(z.object({ type: z.string(), attrs: z.object({ href: Text }).nullish() })).nullish(),
  get content() {
    return z.array(AdfNode).nullish();
  },
});
type AdfNode = z.infer<typeof AdfNode>;

function marked({ text = '', marks }: AdfNode): string {
  if (marks?.some(({ type }) => type === 'code')) return `\`${text}\``;
  const url = marks?.find(({ type }) => type === 'link')?.attrs?.href;
  return url && url !== text ? `${text} (${url})` : text;
}

/** As in wiki markup. It ends a section. */
const RULE = '----';

const listItem = (bullet: string, text: string) => bullet + text.replaceAll('\n', '\n  ');

export function plainFromAdf(node: AdfNode): string {
  const children = (node.content ?? []).map(plainFromAdf);
  switch (node.type) {
    case 'text':
      return marked(node);
    case 'hardBreak':
      return '\n';
    case 'mention':
      return '(someone)';
    case 'paragraph':
      return children.join('');
    case 'heading':
      return `# ${children.join('')}`;
    case 'codeBlock':
      return fenced(children.join(''), node.attrs?.language);
    case 'bulletList':
      return children.map((item) => listItem('- ', item)).join('\n');
    case 'orderedList':
      return children.map((item) => listItem('1. ', item)).join('\n');
    case 'taskItem':
      return listItem('- [ ] ', children.join(''));
    case 'decisionItem':
      return listItem('- ', children.join(''));
    case 'tableRow': {
      const bar = node.content?.every(({ type }) => type === 'tableHeader') ? '||' : '|';
      return bar + children.map((cell) => cell.replaceAll('\n', ' ')).join(bar) + bar;
    }
    case 'expand':
    case 'nestedExpand':
      return (node.attrs?.title ? [`# ${node.attrs.title}`, ...children, RULE] : children).join('\n');
    case 'panel':
      return [...children, ...(children.length > 1 ? [RULE] : [])].join('\n');
    case 'rule':
      return RULE;
    case 'doc':
      return children.filter(Boolean).join('\n\n');
    default:
      return children.join('\n') || (node.attrs?.text ?? node.attrs?.url ?? '');
  }
}
