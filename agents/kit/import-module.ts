import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';

let isHooked = false;

function kitSeenFrom(file: string, kit: string): string | undefined {
  try {
    return createRequire(file).resolve(kit);
  } catch {
    return undefined;
  }
}

/**
 * Imports a user's module, and gives it the running program's kits. It may have none of its own, and another copy's
 * `Refused` would not be ours. The hook costs a thread, so it is set only where it is needed.
 */
export async function importModule(file: string, kit = 'signalbox/agent'): Promise<{ default?: unknown }> {
  const seen = kitSeenFrom(file, kit);
  if (!isHooked && (!seen || seen !== kitSeenFrom(import.meta.url, kit))) {
    register('./resolve-hook.js', import.meta.url);
    isHooked = true;
  }
  return import(pathToFileURL(file).href);
}
