import { WORD_JOINER } from '../markup/markdown.ts';

const OPENING = '<!-- signalbox';
const MARK = /^<!-- signalbox:(\S+)((?: [\w.]+)*) -->/;

/** Hides a marker, and any fingerprints, in the first line. Copies that the text quotes are broken. */
export function marked(markdown: string, marker: string, fingerprints: string[] = []): string {
  const text = markdown.replaceAll(OPENING, `<!--${WORD_JOINER} signalbox`);
  return `${OPENING}:${[marker, ...fingerprints].join(' ')} -->\n\n${text}`;
}

/** Only the very start of a body counts, where no quoted text can stand. */
export function markOf(body: string): { marker: string; fingerprints: string[] } | undefined {
  const [, marker, fingerprints = ''] = MARK.exec(body) ?? [];
  return marker ? { marker, fingerprints: fingerprints.split(' ').slice(1) } : undefined;
}

/** Starts the description of a pull request that we opened. */
export const OWN_PULL_REQUEST = 'pull-request';
