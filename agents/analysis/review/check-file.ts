import type { Finding } from '../../../schemas/report.ts';
import { hasUnread } from '../../../text/decode.ts';
import { maskSecrets, masksIn } from '../../../text/secrets/index.ts';
import { isSecretPath } from '../../../text/secrets/paths.ts';
import { checkBuiltIn } from './built-in/index.ts';
import type { Rules } from './rules.ts';
import { secretFile, secretsIn } from './secrets.ts';
import { applySilences, type Silenced } from './silences.ts';
import type { AddedLine, Source } from './source.ts';

/** `path` is from the repository's root, with forward slashes. Text may be raw, or masked by the hub. */
export type FileToCheck =
  /** `added` has line numbers from 1, in order. Without it, every line counts as added. */
  | { path: string; text: string; added?: readonly number[] }
  /** When the whole text cannot be had. */
  | { path: string; text?: undefined; added: readonly AddedLine[] };

export interface FileResult {
  /** By line. None holds a secret. */
  findings: Finding[];
  silenced: Silenced[];
  /** Why the file could not be read or checked in full. */
  unchecked?: string;
}

/** The hub shows its agents masks only, so the terminal and the editor must judge the same masked text. */
const prepared = (text: string): string => maskSecrets(text).replace(/^\ufeff|\r(?=\n|$)/g, '');

function sourceOf(file: FileToCheck): { source: Source; lineAt: (line: number) => string | undefined } {
  const { path } = file;
  if (file.text === undefined) {
    const texts = prepared(file.added.map(({ text }) => text).join('\n')).split('\n');
    const added = file.added.map(({ line }, index) => ({ line, text: texts[index] ?? '' }));
    const byLine = new Map(added.map(({ line, text }) => [line, text]));
    return { source: { path, added }, lineAt: (line) => byLine.get(line) };
  }
  const text = prepared(file.text);
  const lines = text.split('\n');
  const numbers = file.added ?? lines.map((_, index) => index + 1);
  const added = numbers.map((line) => ({ line, text: lines[line - 1] ?? '' }));
  return { source: { path, text, added }, lineAt: (line) => lines[line - 1] };
}

/** Accepting a suggestion that holds a mask would write the mask into the code. */
const withoutMaskedFix = (finding: Finding): Finding =>
  masksIn(finding.suggestion?.content ?? '').length > 0 ? { ...finding, suggestion: undefined } : finding;

/** The whole review of one file, for pull requests, the terminal and the editor alike. */
export function checkFile(file: FileToCheck, rules: Rules): FileResult {
  if (isSecretPath(file.path)) return { findings: [secretFile(file.path)], silenced: [] };
  if (file.added?.length === 0) return { findings: [], silenced: [] };

  const { source, lineAt } = sourceOf(file);
  const { path, text, added } = source;
  const builtIn = checkBuiltIn(source, rules.packs);
  const team = rules.team.filter((rule) => rule.appliesTo(path));
  const breaches = text === undefined ? [] : team.flatMap((rule) => [...rule.check({ path, text, added })]);
  const found = [...secretsIn(source), ...builtIn.findings, ...breaches]
    .map(withoutMaskedFix)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));

  const unchecked = [
    added.some((line) => hasUnread(line.text)) && 'in places not UTF-8, nor in the encoding that was named',
    builtIn.unchecked,
    text === undefined && team.length > 0 && 'not checked against the team’s rules',
  ].filter(Boolean);
  return { ...applySilences(found, lineAt), unchecked: unchecked.join('; ') || undefined };
}
