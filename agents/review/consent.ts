import { hash } from 'node:crypto';
import type { Outcome } from './check.ts';

/** What passes only with a maintainer's word. */
export interface Consent {
  id: string;
  silencedErrors: number;
  /** Files that were not even searched for secrets. They matter only to a gate. */
  unreadFiles: number;
  /** Who has given it. */
  by?: string;
}

/**
 * The id covers the content of each file concerned, and not only a silenced line: two secrets have the same mask, and
 * other lines decide what that one does. So a later push keeps the consent only if it leaves those files alone.
 */
export function consentFor(
  { review, refusal, context }: Outcome,
  commit: string | undefined,
): Consent | undefined {
  const errors = review.silenced.filter(({ severity }) => severity === 'error');
  const unread = context?.has_gate ? review.gaps.filter(({ isUnread }) => isUnread) : [];
  const subjects = [
    ...errors.map(({ file, id, line, rule }) => [file, id ?? commit, line, rule]),
    ...unread.map(({ file, id }) => [file, id ?? commit]),
    ...(refusal && context?.has_gate ? [[commit]] : []),
  ];
  if (subjects.length === 0) return undefined;
  // Long enough that nobody can make two changes with one id.
  const id = hash('sha256', JSON.stringify(subjects)).slice(0, 32);
  const by = context?.accepted.find((each) => each.id === id)?.user;
  return { id, silencedErrors: errors.length, unreadFiles: unread.length, by };
}
