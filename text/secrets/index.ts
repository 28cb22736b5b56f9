import { inAssignments } from './assignments.ts';
import { onCommandLines } from './commands.ts';
import { inKnownFormats } from './formats.ts';
import { sortOf } from './names.ts';
import { inPhrases } from './phrases.ts';
import type { Secret } from './secret.ts';
import { byProviderRules } from './secretlint.ts';
import { isSecretValue } from './values.ts';

/** Most of an event's strings are one name each, and only a secret's own form could show in those. */
const ONE_WORD = /^[\w.$/-]*$/;

/** No secret fits into less, together with what gives it away. */
const SHORTEST_TEXT = 10;

/** The secrets of a text, in order and apart from each other. Time is linear in the text's length. */
export function findSecrets(text: string): Secret[] {
  if (text.length < SHORTEST_TEXT) return [];
  // Where two find the same secret, the earlier one names its kind.
  let found = inKnownFormats(text).concat(byProviderRules(text));
  if (!ONE_WORD.test(text)) found = found.concat(inPhrases(text), inAssignments(text), onCommandLines(text));
  if (found.length < 2) return found;

  const apart: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else apart.push(secret);
  }
  return apart;
}

/** Spares most of an event's fields a closer look. */
const SUSPECT_FIELD = /pass|pwd|secret|token|.key/i;

/** Whether a field of structured data, such as an alert's label, is a secret by its name. */
export function isSecretField(name: string, value: string): boolean {
  const sort = SUSPECT_FIELD.test(name) && sortOf(name);
  return !!sort && isSecretValue(value, sort, sort === 'password' ? 'quoted' : 'unknown');
}

/** Keeps the secret's line breaks and diff signs, so that line numbers still hold and a diff still parses. */
export const maskFor = (kind: string, secret: string): string =>
  `[REDACTED:${kind}]${secret.match(/\n[ +-]?/g)?.join('') ?? ''}`;

export function maskSecrets(text: string): string {
  let masked = '';
  let place = 0;
  for (const { kind, start, end } of findSecrets(text)) {
    masked += text.slice(place, start) + maskFor(kind, text.slice(start, end));
    place = end;
  }
  return masked + text.slice(place);
}

/** The masks in a text that has been through `maskSecrets`. */
export const masksIn = (text: string): Secret[] =>
  [...text.matchAll(/\[REDACTED:([a-z\d-]{1,30})\]/g)].map(({ 0: mask, 1: kind = '', index }) => ({
    kind,
    start: index,
    end: index + mask.length,
  }));

/** Changes one character of whatever only looks like a mask, so that each mask which follows stands for a secret. */
export const withoutLookalikes = (text: string): string => text.replaceAll('[REDACTED:', '[REDACTED-');

/** Each line reduced to the masks of its secrets, which tells where they are and nothing else. */
export const onlyMasks = (text: string): string =>
  maskSecrets(text)
    .split('\n')
    .map((line) =>
      masksIn(line)
        .map(({ start, end }) => line.slice(start, end))
        .join(' '),
    )
    .join('\n');
