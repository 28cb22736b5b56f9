import type { Finding } from '../../../schemas/report.ts';
import type { ChangedText } from '../../../schemas/tools/repository.ts';
import { counted, listed } from '../../../text/wording.ts';
import { isConfiguration, isSource } from '../file-kinds.ts';
import { checkFile, type FileToCheck } from './check-file.ts';
import type { Rules } from './rules.ts';
import type { Silenced } from './silences.ts';
import type { TeamRule } from './team-rule.ts';

/** A file as the repository tools give it. */
export interface Changed {
  file: FileToCheck;
  /** Differs whenever the file's content does. */
  id?: string;
  unread?: 'binary' | 'too_large';
}

/** What a review left out. */
export interface Gap {
  file: string;
  id?: string;
  reason: string;
  /** It was not even searched for secrets. */
  isUnread: boolean;
}

const SCRIPT = /\.(?:ps[dm]?1|bat|cmd)$/i;
const shouldBeText = (path: string) => isSource(path) || isConfiguration(path) || SCRIPT.test(path);

export function changedOf({ path, id, content, text, added }: ChangedText): Changed {
  if (content === 'binary' || content === 'too_large')
    return { file: { path, added: [] }, id, unread: content };
  const numbers = added.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  if (content !== 'added_lines') return { file: { path, text, added: numbers }, id };
  const lines = text.split('\n');
  return { file: { path, added: numbers.map((line) => ({ line, text: lines[line - 1] ?? '' })) }, id };
}

/** What the review of a change has found so far, and what it has and has not looked at. */
export class Review {
  readonly findings: Finding[] = [];
  readonly silenced: (Silenced & Pick<Changed, 'id'>)[] = [];
  readonly gaps: Gap[] = [];
  files = 0;
  /** Those of the team's rules that were meant for a changed file. */
  readonly applied = new Set<TeamRule>();
  readonly #counts = { read: 0, parsed: 0, binary: 0 };
  readonly #languages = new Set<string>();

  constructor(readonly rules: Rules) {}

  /** `linted` is what other linters found in the file. */
  add({ file, id, unread }: Changed, linted?: Finding[]): void {
    const { path } = file;
    const { findings, silenced, unchecked, language } = checkFile(
      { ...file, isFromHub: true },
      this.rules,
      linted,
    );
    this.files++;
    for (const finding of findings) this.findings.push(finding);
    for (const each of silenced) this.silenced.push({ ...each, id });

    if (unread === 'binary' && !shouldBeText(path)) this.#counts.binary++;
    else if (unread) {
      const reason = unread === 'binary' ? 'could not be read as text' : 'too large';
      this.gaps.push({ file: path, id, reason, isUnread: true });
    }
    if (unchecked) this.gaps.push({ file: path, reason: unchecked, isUnread: false });
    if (unread || file.added?.length === 0) return;

    this.#counts.read++;
    if (language) {
      this.#counts.parsed++;
      this.#languages.add(language);
    }
    if (file.text !== undefined)
      for (const rule of this.rules.team) if (rule.appliesTo(path)) this.applied.add(rule);
  }

  /** Such as "1 error, 2 warnings in 5 changed files". */
  headline(hasOtherGaps = false): string {
    const count = (severity: string, name = severity) => {
      const { length } = this.findings.filter((finding) => finding.severity === severity);
      return length > 0 ? counted(length, name) : [];
    };
    const found = [count('error'), count('warning'), count('info', 'note')].flat().join(', ');
    const silenced = this.silenced.length > 0 ? `; ${this.silenced.length} silenced` : '';
    const gaps = this.gaps.length > 0 || hasOtherGaps ? '; not all was checked' : '';
    return `${found || 'Nothing found'} in ${counted(this.files, 'changed file')}${silenced}${gaps}`;
  }

  /** What was checked, a phrase for each kind of check. */
  get coverage(): string[] {
    const { read, parsed, binary } = this.#counts;
    const { team, packs } = this.rules;
    const withPacks = packs.length > 0 ? `, with the ${listed(packs)} pack` : '';
    return [
      read > 0 && `Secrets and conflict markers, on the added lines of ${counted(read, 'file')}`,
      parsed > 0 &&
        `The built-in rules for ${listed([...this.#languages].sort())}${withPacks}, in ${counted(parsed, 'file')}`,
      team.length > 0 && `The team’s rules: ${this.applied.size} of ${team.length} apply to these files`,
      binary > 0 && `Nothing in ${counted(binary, 'binary file')}`,
    ].filter((phrase) => phrase !== false);
  }
}
