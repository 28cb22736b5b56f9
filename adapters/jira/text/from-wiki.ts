import { fenced } from './fence.ts';

// Each repetition is bounded or stops at the next opener, so that time stays linear.
const CODE_OPENING = /(?<![\\{])\{(code|noformat)(?::([^{}\n]{0,200}))?\}|^```(\w{0,20})$/gim;
const DECORATION = /\{(?:color|quote|anchor)(?::[^{}\n]{0,200})?\}/gi;
const PANEL = /\n?(?<![\\{])\{(panel|info|note|tip|warning|expand)(?::([^{}\n]{0,200}))?\}\n?/gi;
const MONOSPACE = /\{\{(?:\{\})?((?:\\.|[^{}\n\\]){1,500}?)(?:\{\})?\}\}/;
const MENTION = /\[~[^[\]\n]{1,200}\]/g;
const LINK = /(?<!\\)\[(?:([^[\]|\n]{1,500})\|)?((?:https?:|mailto:)[^[\]|\s]{1,2000})(?:\|[\w-]{1,20})?\]/g;
const ATTACHMENT = /!([^!|\s][^!|\n]{0,200}\.(?:png|jpe?g|gif|svg|webp))(?:\|[^!\n]{0,200})?!/gi;
const BOLD = /(?<![\w*\\/])\*(?!\s)([^*\n]{1,500})(?<![\s\\/])\*(?![\w*])/g;
const ITALIC = /(?<![\w\\/])_(?!\s)([^_\n]{1,500})(?<![\s\\])_(?!\w)/g;
const LINE_START = /^[ \t]{0,20}(?:(h[1-6])\.[ \t]*|bq\.[ \t]*|([*#]{1,10}|-)[ \t]+)/;

const unescaped = (text: string) => text.replace(/\\([-*_+^~?!#|()[\]{}])/g, '$1');

const withoutMarkup = (text: string) =>
  unescaped(
    text
      .replace(/\{([*_])\}/g, '$1')
      .replace(MENTION, '(someone)')
      .replace(ATTACHMENT, '(image: $1)')
      .replace(LINK, (_, label, url) => (label && label !== url ? `${label} (${url})` : url))
      .replace(BOLD, '$1')
      .replace(ITALIC, '$1'),
  );

function plainLine(line: string, follows: string): string {
  const [start = '', heading, bullets = ''] = LINE_START.exec(line) ?? [];
  const parts = line.slice(start.length).split(MONOSPACE);
  const text = parts
    .map((part, index) => (index % 2 === 1 ? `\`${unescaped(part)}\`` : withoutMarkup(part)))
    .join('')
    .trimEnd();
  // People paste Markdown. "##" is its heading, unless there is a numbered list to be nested in.
  if (heading || (/^##+$/.test(bullets) && !/^ *1\. /.test(follows))) return `# ${text}`;
  const indent = (bullets === '-' && start.match(/^ {2,}/)?.[0]) || '  '.repeat(bullets.slice(1).length);
  return bullets ? indent + (bullets.endsWith('#') ? '1. ' : '- ') + text : text;
}

/** Turns a panel's title into a heading, and the end of such a panel into a rule. */
function panelReader(): (markup: string) => string {
  const open: { macro: string; title: string | undefined }[] = [];
  return (markup) =>
    markup.replace(PANEL, (_, macro: string, parameters: string | undefined) => {
      if (parameters === undefined && open.at(-1)?.macro === macro)
        return open.pop()?.title ? '\n----\n' : '\n';
      const title = parameters
        ?.match(/(?:^|\|)\s*title=([^|]+)|^([^=|]+)$/)
        ?.slice(1)
        .join('');
      open.push({ macro, title });
      return title ? `\nh1. ${title}\n` : '\n';
    });
}

function plainProse(markup: string): string {
  const lines: string[] = [];
  for (const line of markup.replace(DECORATION, '').split('\n'))
    lines.push(plainLine(line, lines.at(-1) ?? ''));
  return lines.join('\n').trim();
}

/** Jira's wiki markup in the plain form of an issue's description. What stands in a code block is kept as it is. */
export function plainFromWiki(original: string): string {
  const markup = original.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const parts: string[] = [];
  const openings = new RegExp(CODE_OPENING);
  const withoutPanels = panelReader();
  let at = 0;
  for (let opening = openings.exec(markup); opening; opening = openings.exec(markup)) {
    const [, macro, parameters, fenceLanguage] = opening;
    const closing = macro ? `{${macro}}` : '\n```';
    const found = markup.indexOf(closing, openings.lastIndex);
    const end = found < 0 ? markup.length : found;
    const language = fenceLanguage ?? parameters?.match(/^(?:language=)?(\w+)(?:\||$)/)?.[1];
    parts.push(
      plainProse(withoutPanels(markup.slice(at, opening.index))),
      fenced(markup.slice(openings.lastIndex, end), language),
    );
    at = end + closing.length;
    openings.lastIndex = at;
  }
  return [...parts, plainProse(withoutPanels(markup.slice(at)))].filter(Boolean).join('\n');
}
