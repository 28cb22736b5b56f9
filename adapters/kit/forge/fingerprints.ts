import { hash } from 'node:crypto';
import type { Finding } from '../../../schemas/report.ts';

const digest = (...parts: unknown[]) => hash('sha256', JSON.stringify(parts)).slice(0, 12);

/** `code.wording.place`. The first two survive a push that moves the line; the last tells equal findings apart. */
export function fingerprintOf({ file, line, rule, message }: Finding, code: string, commit: string): string {
  return [
    digest(file, rule, code.replace(/\s/g, '')),
    digest(file, rule, message.replace(/\d+/g, '0')),
    digest(commit, line),
  ].join('.');
}

/** Which parts must agree, from the surest match down: a line gets edited, and a model rewords its message. */
const LIKENESSES = [[0, 1, 2], [0, 1], [0], [1]];

/** Leaves out the notes that were posted before. Each earlier note accounts for one at most. */
export function withoutRepeats<Note extends { fingerprint: string }>(
  notes: Note[],
  earlier: Set<string>,
): Note[] {
  const unclaimed = [...earlier].map((fingerprint) => fingerprint.split('.'));
  const claims = ({ fingerprint }: Note, likeness: number[]) => {
    const parts = fingerprint.split('.');
    const index = unclaimed.findIndex((other) => likeness.every((part) => other[part] === parts[part]));
    if (index >= 0) unclaimed.splice(index, 1);
    return index >= 0;
  };
  return LIKENESSES.reduce((left, likeness) => left.filter((note) => !claims(note, likeness)), notes);
}
