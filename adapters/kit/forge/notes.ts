import { type Inline, prose } from '../../../schemas/document.ts';
import type { Finding } from '../../../schemas/report.ts';
import { clip } from '../../../text/wording.ts';
import { fenced, renderMarkdown } from '../markup/markdown.ts';
import type { FileDiff } from './anchors.ts';
import { fingerprintOf } from './fingerprints.ts';
import type { Anchor, Forge } from './forge.ts';

const LONGEST_MESSAGE = 2000;
const LONGEST_SUGGESTION = 8000;

export interface Note {
  anchor: Anchor;
  markdown: string;
  fingerprint: string;
}

function messageOf({ severity, message, origin, suggestion }: Finding): string {
  const byModel = origin === 'model' || suggestion?.origin === 'model';
  const content: Inline[] = [
    { type: 'strong', text: severity === 'info' ? '' : `${severity} ` },
    ...prose(clip(message, LONGEST_MESSAGE)),
    { type: 'text', text: byModel ? ' (written by a model)' : '' },
  ];
  return renderMarkdown([{ type: 'paragraph', content }]);
}

/** The lines that a suggestion replaces. One click applies it, so it is offered on exactly those or not at all. */
function replacedBy({ suggestion, ...finding }: Finding, diff: FileDiff): Anchor | undefined {
  if (suggestion?.type !== 'inline_snippet' || (suggestion.file ?? finding.file) !== finding.file)
    return undefined;
  const { line, end_line } = suggestion.line ? suggestion : finding;
  return line ? diff.anchor(line, suggestion.end_line ?? end_line) : undefined;
}

/** A finding as a note on its line, if the diff shows that line. */
export function noteOf(forge: Forge, finding: Finding, diff: FileDiff, commit: string): Note | undefined {
  const { line = 0, end_line, suggestion } = finding;
  const code = suggestion && suggestion.content.length <= LONGEST_SUGGESTION ? suggestion.content : undefined;
  const replaced = code === undefined ? undefined : replacedBy(finding, diff);
  const anchor = replaced ?? diff.anchor(line, end_line) ?? diff.anchor(line);
  if (!anchor) return undefined;

  const parts = [messageOf(finding)];
  if (code !== undefined) parts.push(fenced(code, replaced && forge.suggestionInfo(replaced)));
  return {
    anchor,
    markdown: parts.join('\n\n'),
    fingerprint: fingerprintOf(finding, diff.textAt(anchor.line), commit),
  };
}
