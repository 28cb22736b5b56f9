import { configure } from 'safe-stable-stringify';
import type { Log, LogLevel } from '../schemas/ports/log.ts';
import { maskSecrets } from './secrets/index.ts';

const LEVELS: readonly string[] = ['debug', 'info', 'warn', 'error', 'silent'];

/** It takes a circular value, since a log line must not fail a run. */
const stringify = configure({ deterministic: false });

/** The log of an agent or adapter: lines like the hub's own on standard error, each with the `context`. */
export function kitLog(context: Record<string, string>, least = 'info', mask = maskSecrets): Log {
  const masked = (_key: string, value: unknown) => {
    if (value instanceof Error) return mask(`${value.name}: ${value.message}`);
    return typeof value === 'string' || typeof value === 'bigint' ? mask(String(value)) : value;
  };
  const at = (level: LogLevel) => (msg: string, fields?: Record<string, unknown>) => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
    const line = { level, time: new Date().toISOString(), ...context };
    process.stderr.write(`${stringify({ ...line, ...fields, ...line, msg }, masked)}\n`);
  };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
