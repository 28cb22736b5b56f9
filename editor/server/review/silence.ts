import type { SgNode } from '@ast-grep/napi';
import { TextEdit } from 'vscode-languageserver';
import { silenceFor } from '../../../agents/analysis/review/index.ts';
import { parse, parserFor } from '../../../agents/analysis/review/parsers.ts';
import { extensionOf } from '../../../text/paths.ts';
import type { Lines } from '../lines.ts';

type Marks = [open: string, close: string];

const SLASHES: Marks = ['// ', ''];
const MARKUP: Marks = ['<!-- ', ' -->'];
const COMMENTS: [extensions: RegExp, Marks][] = [
  [/^([cm]?[jt]sx?|java|go|kts?|scala|groovy|gradle|cs|c|cc|cpp|h|hpp|rs|swift|php|dart)$/, SLASHES],
  [/^(pyi?|rb|sh|bash|ya?ml|toml|properties|tf)$/, ['# ', '']],
  [/^(css|scss|less)$/, ['/* ', ' */']],
  [/^sql$/, ['-- ', '']],
  [/^(html?|xml|vue|svelte|md)$/, MARKUP],
];
const TEXT = /string|text_block|comment/;
const SILENCE = /^([^\p{L}\p{N}]*signalbox-ignore\[)([^\]]*)\]/u;

function innermost(node: SgNode, offset: number): SgNode {
  const child = node
    .children()
    .find((each) => each.range().start.index < offset && offset < each.range().end.index);
  return child ? innermost(child, offset) : node;
}

/** How a comment is written at `offset`. Nothing where it would be text, and so change what the code does. */
function marksAt(extension: string, text: string, offset: number): Marks | undefined {
  const marks = COMMENTS.find(([extensions]) => extensions.test(extension))?.[1];
  const script = text.lastIndexOf('<script', offset);
  if (marks === MARKUP && script > text.lastIndexOf('</script', offset)) {
    const start = text.indexOf('>', script) + 1;
    return marksAt('ts', text.slice(start), offset - start);
  }
  const parser = parserFor(extension.replace(/^[cm](?=[jt]s$)/, ''));
  const kind = parser ? String(innermost(parse(parser.name, text).root(), offset).kind()) : '';
  if (TEXT.test(kind)) return undefined;
  return /^jsx_(element|text)$/.test(kind) ? ['{/* ', ' */}'] : marks;
}

/** Writes a silence above a line, short of its reason: only the user knows that, and until then the finding asks for it. */
export function silenceEdit(lines: Lines, path: string, line: number, rule: string): TextEdit | undefined {
  const [own, above] = [lines.at(line), lines.at(line - 1)];
  // A silence counts only on the next line, so a second rule joins the first.
  const [, start, rules = ''] = SILENCE.exec(above) ?? [];
  if (start) {
    if (rules.split(',').some((each) => each.trim() === rule)) return undefined;
    const end = lines.document.positionAt(lines.offsetOf(line - 1) + start.length + rules.length);
    return TextEdit.insert(end, `, ${rule}`);
  }
  const marks = marksAt(extensionOf(path), lines.text, lines.offsetOf(line));
  if (!marks || above.endsWith('\\') || own.startsWith('#!')) return undefined;
  const indent = /^[ \t]*/.exec(own)?.[0];
  return TextEdit.insert(
    lines.whole(line).start,
    `${indent}${marks[0]}${silenceFor(rule, '')}${marks[1]}${lines.ending}`,
  );
}
