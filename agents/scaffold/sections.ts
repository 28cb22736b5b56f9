import { Phrases } from './vocabulary/index.ts';
import type { Vocabulary } from './vocabulary/vocabulary.ts';

export type Topic = keyof Vocabulary['headings'];

export interface Line {
  topic: Topic | undefined;
  text: string;
  /** How deep a list item is indented. Unset for prose. */
  indent?: number;
  isCheckbox?: boolean;
  isNumbered?: boolean;
}

const HEADINGS = (['criteria', 'steps', 'procedure', 'expected', 'actual', 'other'] as const).map(
  (topic) => ({ topic, phrases: new Phrases(({ headings }) => headings[topic]) }),
);
const SCENARIOS = new Phrases(({ gherkin }) => gherkin.scenario);

const LONGEST_LINE = 1000;
const LONGEST_LABEL = 80;
const DEEPEST = 6;
const MOST_LINES = 2000;

const ITEM =
  /^(\s*)(?:[-*+]\s+|[•·●▪]\s*|(\d{1,3}(?:[.)](?:\s+|(?=[^\p{ASCII}]))|[、．）])|[(（]\d{1,3}[)）]|[①-⑳]|[一二三四五六七八九十]、|AC[ -]?\d{1,2}\s?[:.：])\s*)/u;
const CHECKBOX = /^(\[[ xX]?\]\s+|[☐☑✅]\s*)/u;
const HEADING = /^#{1,6}\s+/;
const RULE = /^\s*([-*_=])\1{2,}\s*$/;
/** "Label: text", "【Label】text" or "[Label] text". */
const LABELLED =
  /^[*_]{0,2}(?:[【[]([^】\]]+)[】\]][*_]{0,2}\s?[:：]?|([^:：]+)[:：])(?:[*_]{1,2}(?!\w))?(.*)$/;
/** What a form leaves in a field that nobody filled in. */
const isPlaceholder = (text: string) =>
  /^\d\.$/.test(text) || /^(noresponse|na|tbd|todo|无|暂无)?$/i.test(text.replace(/[\s\p{P}]/gu, ''));

/** A heading may be numbered, decorated, explained in brackets, or given in two languages. */
function topicOf(label: string): Topic | undefined {
  if (label.length > LONGEST_LABEL) return undefined;
  const words = (text: string) => text.replace(/[^\p{L}\p{M}'’]+/gu, ' ');
  const bare = label.replace(/^\W*[一二三四五六七八九十]、|[(（][^()（）]*[)）]|<\/?\w+>/g, '');
  const halves = bare.split(/[/|]|(?<=\p{sc=Han})\s*(?=[A-Za-z])/u).map(words);
  const topicsOf = (name: string) => HEADINGS.find(({ phrases }) => phrases.are(name))?.topic;
  const [first, ...others] = halves.map(topicsOf);
  return others.every((other) => other !== undefined) ? first : undefined;
}

/** The topic that a line opens, and what follows its label. */
function openedBy(text: string): { topic: Topic; rest: string } | undefined {
  const [, bracketed, beforeColon, rest = ''] = text.match(LABELLED) ?? [];
  const topic = topicOf(bracketed ?? beforeColon ?? text);
  return topic && { topic, rest: rest.trim() };
}

function* outsideCode(description: string): Generator<string> {
  let fence: string | undefined;
  const lines = description.replace(/<!--[^<>]*-->/g, '').split(/\r\n?|\n/, MOST_LINES);
  for (const line of lines) {
    const marker = line.trimStart().match(/^(`{3,}|~{3,})/)?.[0];
    if (fence === undefined && marker) fence = marker;
    else if (fence === undefined) yield line.slice(0, LONGEST_LINE).replace(/^(> ?)+/, '');
    else if (marker?.startsWith(fence)) fence = undefined;
  }
}

const cellsOf = (row: string) =>
  row
    .split('|')
    .map((cell) => cell.trim())
    .filter((cell) => !/^(:?-+:?)?$/.test(cell));

/** A table has its topics over its columns or before its rows. With neither, each row is an item. */
function tableLines(rows: string[], topic: Topic | undefined): Line[] {
  const [head = [], ...body] = rows.map(cellsOf);
  const columns = head.map(topicOf);
  const isByColumn = columns.slice(1).some((column) => column && column !== 'other');
  if (isByColumn && topic !== 'criteria')
    return body.flatMap((cells) => cells.map((text, at) => ({ topic: columns[at] ?? 'other', text })));

  const hasHead = rows[0]?.startsWith('||') || (rows.length > 1 && body[0]?.length === 0);
  return (hasHead && body.length > 0 ? body : [head, ...body]).map(([first = '', ...rest]) => {
    const own = topicOf(first);
    const cells = own || /^(AC)?\W?\d+\W?$/.test(first) ? rest : [first, ...rest];
    return { topic: own ?? topic, text: cells.join(', '), indent: 0 };
  });
}

/** Chinese reports often run their parts together on one line. */
const partsOf = (line: string) =>
  line
    .split(/(?<=[^\s#*>-]\s?)(?=【)|(?<=[.。;；]\s?)(?=[\p{L} ]{2,20}[:：])/u)
    .reduce<string[]>((parts, part) => {
      if (parts.length > 0 && !openedBy(part.trim())) parts.push(parts.pop() + part);
      else parts.push(part);
      return parts;
    }, []);

/** A description's lines, each with the topic of the heading or the label that it stands under. */
export function linesOf(description: string): Line[] {
  const lines: Line[] = [];
  let topic: Topic | undefined;
  let table: string[] = [];
  let level = 0;
  let isAfterHeading = false;

  function read(raw: string): void {
    const item = raw.match(ITEM);
    const heading = raw.match(HEADING);
    const whole = raw.slice((item ?? heading)?.[0].length).trim();
    const checkbox = whole.match(CHECKBOX);
    const text = whole.slice(checkbox?.[0].length);
    const opened = checkbox ? undefined : openedBy(text);
    // Among criteria, "- Expected: 2.00" is one of them. "1. Notes" is a numbered heading anywhere.
    const isHeading = item?.[2] && !opened?.rest;
    const staysItem = item && !isHeading && (topic === 'criteria' || opened?.topic === 'other');
    const isBoldLine = !item && /^\*\*[^*]+\*\*[:：]?$|^【[^】]+】$/.test(text);

    if (opened && !staysItem) {
      [topic, level] = [opened.topic, heading?.[0].trim().length ?? DEEPEST];
      const first = opened.rest.match(ITEM);
      lines.push({ topic, text: opened.rest.slice(first?.[0].length), indent: first ? 0 : undefined });
    } else if ((heading || isBoldLine) && !SCENARIOS.opening(text.replaceAll('*', ''))) {
      // Jira's headings come without their levels, but one straight below another is a lower one.
      const isLower = isAfterHeading || (heading?.[0].trim().length ?? DEEPEST) > level;
      if (!isLower) topic = undefined;
    } else
      lines.push({ topic, text, indent: item?.[1]?.length, isCheckbox: !!checkbox, isNumbered: !!item?.[2] });
    isAfterHeading = opened?.rest === '' && topic === 'criteria';
  }

  for (const raw of [...outsideCode(description), '']) {
    if (raw.trimStart().startsWith('|')) {
      table.push(raw.trim());
      continue;
    }
    lines.push(...tableLines(table, topic));
    table = [];
    // Straight below a heading, a rule underlines it.
    if (RULE.test(raw)) topic = lines.findLast(({ text }) => text)?.topic === topic ? undefined : topic;
    else if (raw.trim()) partsOf(raw).forEach(read);
  }
  return lines.filter(({ text }) => !isPlaceholder(text));
}
