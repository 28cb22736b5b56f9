import type { Finding } from '../../../schemas/report.ts';
import { masksIn } from '../../../text/secrets/index.ts';
import { isSecretPath } from '../../../text/secrets/paths.ts';
import { isForeign, isIllustration } from './file-kinds.ts';
import type { AddedLine, Source } from './source.ts';

/** Recognised by their surroundings rather than their form, so that a made-up one looks the same. */
const GUESSES: Record<string, string> = {
  password: 'a password or token',
  'url-password': 'a password in a URL',
  authorization: 'an authorization header',
  jwt: 'a signed token',
};

const KEY_MASK = '[REDACTED:private-key]';
const LOCAL_HOST = /^@(localhost|127\.0\.0\.1|[\w.-]*\bexample\.\w+|[\w-]+)(?![\w.-])/;
const MADE_UP = /example|dummy|fake|placeholder|sample|change.?me|\be\.g\./i;

function findingFor(
  kind: string,
  text: string,
  after: string,
  path: string,
): Pick<Finding, 'severity' | 'message'> | undefined {
  const mayBeMadeUp = isIllustration(path) || MADE_UP.test(text);
  const guess = GUESSES[kind];
  if (guess) {
    if (
      mayBeMadeUp ||
      isForeign(path) ||
      isSecretPath(path) ||
      (kind === 'url-password' && LOCAL_HOST.test(after))
    )
      return undefined;
    return {
      severity: 'warning',
      message: `This looks like ${guess}. If it is real, change it and read it from the environment.`,
    };
  }
  // Its kind would tell a stranger that the hub itself uses it.
  const what = kind === 'configured' ? 'A secret' : `A secret (${kind.replaceAll('-', ' ')})`;
  if (!mayBeMadeUp || kind === 'configured')
    return {
      severity: 'error',
      message: `${what} is added here. Revoke it: removing the line leaves it in the history.`,
    };
  // A word on its line, as in `api.example.com`, must not take a real token past the gate.
  const severity = isIllustration(path) ? 'warning' : 'error';
  return { severity, message: `${what} is added here. Unless it is made up, revoke it.` };
}

/** A new key's armour is no added line, and its body is masked to empty ones. This gives those the armour's mask. */
function replacedKeys({ text, added }: Source): AddedLine[] {
  if (!text?.includes(KEY_MASK)) return [];
  const changed = new Set(added.map(({ line }) => line));
  return text.split('\n').flatMap((armour, index, lines) => {
    if (!armour.endsWith(KEY_MASK) || changed.has(index + 1)) return [];
    // The first line of an OpenSSH key is always the same.
    const line = [index + 2, index + 3].find(
      (each) => changed.has(each) && /^[ +-]?$/.test(lines[each - 1] ?? ''),
    );
    return line ? { line, text: armour } : [];
  });
}

/** The hub masks each secret before an agent sees it, so the mask is what gives it away. */
export function* secretsIn(source: Source): Generator<Finding> {
  const { path } = source;
  for (const { line, text } of [...source.added, ...replacedKeys(source)]) {
    if (!text.includes('[REDACTED:')) continue;
    for (const { kind, start, end } of masksIn(text)) {
      const around = text.slice(Math.max(0, start - 100), end + 100);
      const found = findingFor(kind, around, text.slice(end, end + 300), path);
      if (!found) continue;
      yield { ...found, file: path, line, rule: 'secret', origin: 'repository' };
      break;
    }
  }
}

/** The hub shows nobody such a file, so a password in it cannot be told from a made-up one. */
export const secretFile = (path: string): Finding => ({
  severity: isIllustration(path) || /\.(npmrc|envrc)$/.test(path) ? 'info' : 'warning',
  message:
    'Files of this name often hold secrets, and it was only searched for keys and tokens of known formats. If this change puts another secret there, revoke it.',
  file: path,
  rule: 'secret-file',
  origin: 'repository',
});
