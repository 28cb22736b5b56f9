import { fileURLToPath } from 'node:url';

const NAMES = ['triage', 'scaffold', 'incident', 'review', 'fix', 'prove', 'scaffold-pr', 'assist', 'gate'];

/** Each built-in agent's module, by name. */
export const builtInAgents: Record<string, string> = Object.fromEntries(
  NAMES.map((name) => [name, fileURLToPath(new URL(`../agents/${name}/index.js`, import.meta.url))]),
);
