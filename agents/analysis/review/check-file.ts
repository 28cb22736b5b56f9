import type { Finding } from '../../../schemas/report.ts';
import { hasUnread, withPlainLineEnds } from '../../../text/decode.ts';
import { maskSecrets, onlyMasks, withoutLookalikes } from '../../../text/secrets/index.ts';
import { isSecretPath } from '../../../text/secrets/paths.ts';
import { checkBuiltIn } from './built-in/index.ts';
import { languageOf } from './file-kinds.ts';
import type { Rules } from './rules.ts';
import { secretFile, secretsIn } from './secrets.ts';
import { applySilences, type Silenced } from './silences.ts';
import { type AddedLine, changedLineIn, type Source } from './source.ts';

interface NamedFile {
  /** From the repository's root, with forward slashes. */
  path: string;
  /** Its text comes from the hub's tools, so a mask in it stands for a secret. */
  isFromHub?: boolean;
}

export type FileToCheck =
  /** `added` has line numbers from 1, in order. Without it, every line counts as added. */
  | (NamedFile & { text: string; added?: readonly number[] })
  /** When the whole text cannot be had. */
  | (NamedFile & { text?: undefined; added: readonly AddedLine[] });

export interface FileResult {
  /** By line. None holds a secret. */
  findings: Finding[];
  silenced: Silenced[];
  /** Why the file could not be read or checked in full. */
  unchecked?: string;
  /** Set if the built-in rules for a language have read it. */
  language?: string;
}

export function addedLinesOf(file: FileToCheck): readonly AddedLine[] {
  if (file.text === undefined) return file.added;
  const lines = withPlainLineEnds(file.text).split('\n');
  const numbers = file.added ?? lines.map((_, index) => index + 1);
  return numbers.map((line) => ({ line, text: lines[line - 1] ?? '' }));
}

/** The hub shows its agents masks only, so the terminal and the editor must judge the same masked text. */
function sourceOf(file: FileToCheck, mask: (text: string) => string): Source {
  const { path, isFromHub } = file;
  const prepared = (text: string) => withPlainLineEnds(mask(isFromHub ? text : withoutLookalikes(text)));
  if (file.text !== undefined) {
    const text = prepared(file.text);
    return { path, text, added: [...addedLinesOf({ ...file, text })] };
  }
  const texts = prepared(file.added.map(({ text }) => text).join('\n')).split('\n');
  return { path, added: file.added.map(({ line }, index) => ({ line, text: texts[index] ?? '' })) };
}

/** Accepting a suggestion that holds a mask would write the mask into the code. */
const withoutMaskedFix = (finding: Finding): Finding =>
  finding.suggestion?.content.includes('[REDACTED') ? { ...finding, suggestion: undefined } : finding;

function onAddedLines(findings: Finding[], { added }: Source): Finding[] {
  const changed = new Set(findings.length > 0 ? added.map(({ line }) => line) : []);
  return findings.flatMap(({ line: first = 1, end_line, ...finding }) => {
    const line = changedLineIn(changed, first, end_line);
    return line ? { ...finding, line } : [];
  });
}

/**
 * The whole review of one file, for pull requests, the terminal and the editor alike.
 * `linted` is what other linters found anywhere in it.
 */
export function checkFile(file: FileToCheck, rules: Rules, linted: Finding[] = []): FileResult {
  const isSecret = isSecretPath(file.path);
  if (file.added?.length === 0) return { findings: isSecret ? [secretFile(file.path)] : [], silenced: [] };
  if (isSecret)
    return { findings: [secretFile(file.path), ...secretsIn(sourceOf(file, onlyMasks))], silenced: [] };

  const source = sourceOf(file, maskSecrets);
  const { path, text, added } = source;
  const builtIn = checkBuiltIn(source, rules.packs);
  const team = rules.team.filter((rule) => rule.appliesTo(path));
  const breaches = text === undefined ? [] : team.flatMap((rule) => [...rule.check({ path, text, added })]);
  const found = [...secretsIn(source), ...builtIn.findings, ...breaches, ...onAddedLines(linted, source)]
    .map(withoutMaskedFix)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));

  const unchecked = [
    added.some((line) => hasUnread(line.text)) && 'in places not UTF-8, nor in the encoding that was named',
    text?.includes('\r') && !text.includes('\n') && 'its lines end in CR alone, so git takes them for one',
    builtIn.unchecked,
    text === undefined && team.length > 0 && 'not checked against the team’s rules',
  ].filter(Boolean);
  return {
    ...applySilences(found, source),
    unchecked: unchecked.join('; ') || undefined,
    language: builtIn.unchecked ? undefined : languageOf(path),
  };
}
