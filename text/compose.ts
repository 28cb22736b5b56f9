import { type Block, type Document, type Inline, prose } from '../schemas/document.ts';
import type { Evidence, Finding, Report, Suggestion } from '../schemas/report.ts';

const text = (value: string): Inline => ({ type: 'text', text: value });
const paragraph = (content: Inline[]): Block => ({ type: 'paragraph', content });
const caption = (title: string): Inline[] =>
  prose(title).map((node) => (node.type === 'text' ? { type: 'strong', text: node.text } : node));

function placeOf({ file, line }: Pick<Finding, 'file' | 'line'>): Inline[] {
  return file === undefined ? [] : [{ type: 'code', text: line ? `${file}:${line}` : file }];
}

const byModel = ({ origin }: { origin?: string }): Inline[] =>
  origin === 'model' ? [text(' (written by a model)')] : [];

function findingItem(finding: Finding): Inline[] {
  const severity: Inline[] =
    finding.severity === 'info' ? [] : [{ type: 'strong', text: finding.severity }, text(' ')];
  const place = placeOf(finding);
  return [
    ...severity,
    ...place,
    ...(place.length > 0 ? [text(': ')] : []),
    ...prose(finding.message),
    ...byModel(finding),
  ];
}

function evidenceBlocks(evidence: Evidence): Block[] {
  const { title, url, items, table, code, language } = evidence;
  const link: Inline[] = url ? [text(' '), { type: 'link', text: url, url }] : [];
  const blocks = [paragraph([...caption(title), ...byModel(evidence), ...link])];
  if (evidence.text) blocks.push(paragraph(prose(evidence.text)));
  if (items?.length) blocks.push({ type: 'list', items: items.map(prose) });
  if (table?.rows.length)
    blocks.push({ type: 'table', columns: table.columns, rows: table.rows.map((row) => row.map(prose)) });
  if (code) blocks.push({ type: 'code', text: code, language });
  return blocks;
}

function suggestionBlocks(suggestion: Suggestion): Block[] {
  const place = placeOf(suggestion);
  const language = suggestion.type === 'diff_patch' ? 'diff' : suggestion.file?.match(/\.(\w+)$/)?.[1];
  return [
    paragraph([
      ...caption(suggestion.title ?? 'Suggestion'),
      ...(place.length > 0 ? [text(' '), ...place] : []),
      ...byModel(suggestion),
    ]),
    { type: 'code', text: suggestion.content, language },
  ];
}

/** A report as a document: the answer first, then its evidence, then what to do. */
export function composeReport(report: Report): Document {
  const blocks: Block[] = [{ type: 'heading', content: prose(report.title) }];
  if (report.summary) blocks.push(paragraph(prose(report.summary)));
  if (report.findings.length > 0) blocks.push({ type: 'list', items: report.findings.map(findingItem) });
  return [
    ...blocks,
    ...report.evidence.flatMap(evidenceBlocks),
    ...report.suggestions.flatMap(suggestionBlocks),
  ];
}
