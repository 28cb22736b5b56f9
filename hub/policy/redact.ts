import { isSecretField, maskFor, maskSecrets } from '../../text/secrets/index.ts';

/** Shorter values from the config would also match ordinary words. */
const SHORTEST_KNOWN_SECRET = 8;

/** Gives a copy of any JSON value in which each secret reads `[REDACTED:kind]`. */
export type Redact = <Value>(value: Value) => Value;

export function redactor(knownSecrets: readonly string[]): Redact {
  const known = knownSecrets
    .filter(({ length }) => length >= SHORTEST_KNOWN_SECRET)
    .sort((a, b) => b.length - a.length);

  function redactText(original: string): string {
    if (original.length < SHORTEST_KNOWN_SECRET) return original;
    let text = original;
    for (const secret of known)
      if (text.includes(secret)) text = text.replaceAll(secret, maskFor('configured', secret));
    return maskSecrets(text);
  }

  function redactValue(value: unknown): unknown {
    if (typeof value === 'string') return redactText(value);
    if (Array.isArray(value)) return value.map(redactValue);
    if (typeof value !== 'object' || value === null) return value;
    const copy: Record<string, unknown> = { ...value };
    for (const key in copy) {
      const field = redactValue(copy[key]);
      copy[key] = typeof field === 'string' && isSecretField(key, field) ? maskFor('password', field) : field;
    }
    return copy;
  }

  return <Value>(value: Value) => redactValue(value) as Value;
}
