import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/cli.ts';

/** What each top-level folder may import besides itself. */
const FOLDERS: Record<string, string[]> = {
  schemas: [],
  text: ['schemas'],
  bus: ['schemas'],
  workspace: ['schemas', 'text', 'adapters'],

  adapters: ['schemas', 'text'],
  agents: ['schemas', 'text', 'bus'],
  hub: ['schemas', 'text', 'bus'],
  console: ['schemas', 'text'],
  editor: ['schemas', 'text', 'bus', 'agents'],
  cli: ['schemas', 'text', 'bus', 'workspace', 'adapters', 'agents', 'hub', 'editor'],
};

/** Lowest first. Each imports only those before it, and files that lie beside them come last. */
const LAYERS: Record<string, string[]> = {
  hub: ['basics', 'store', 'policy', 'queue', 'pipeline', 'audit', 'server'],
  'hub/pipeline': ['agents', 'intake', 'runs', 'replies', 'commands', 'gate'],
};

const sources = execFileSync(
  'find',
  [
    ...Object.keys(FOLDERS).filter((folder) => existsSync(ROOT + folder)),
    ...['-name', 'node_modules', '-prune', '-o', '-print'],
  ],
  { cwd: ROOT, encoding: 'utf8' },
)
  .split('\n')
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file));

/** Types and lazy imports count too. */
const imports = sources.flatMap((from) =>
  [...readFileSync(ROOT + from, 'utf8').matchAll(/(?:from |import\(|^import )'(\.[^']+\.tsx?)'/gm)].map(
    ([, path]) => {
      const to = join(dirname(from), path);
      const [here, there] = [from.split('/'), to.split('/')];
      const depth = here.findIndex((name, place) => name !== there[place]);
      return {
        text: `${from} imports ${to}`,
        within: here.slice(0, depth).join('/'),
        from: here[depth],
        to: there[depth],
      };
    },
  ),
);

const textsOf = (found: typeof imports) => found.map(({ text }) => text);

test('each top-level folder imports only what it may', () => {
  expect(imports.length).toBeGreaterThan(1000);
  expect(
    textsOf(imports.filter(({ within, from, to }) => within === '' && !FOLDERS[from].includes(to))),
  ).toEqual([]);
});

test("the hub's layers import only downwards", () => {
  const rank = (within: string, name: string) =>
    name.endsWith('.ts') ? Infinity : LAYERS[within].indexOf(name);
  const wrong = imports.filter(
    ({ within, from, to }) =>
      LAYERS[within] && (rank(within, to) < 0 || rank(within, to) > rank(within, from)),
  );
  expect(textsOf(wrong)).toEqual([]);
});

test('neither an adapter nor the workspace imports another adapter', () => {
  expect(
    textsOf(imports).filter((text) =>
      /^(?:workspace|adapters\/(\w+))\/.* imports adapters\/(?!kit\/|\1\/)/.test(text),
    ),
  ).toEqual([]);
});

test('at no depth do files or folders import each other in a circle', () => {
  const next = new Map<string, Set<string>>();
  for (const { within, from, to } of imports)
    next.set(join(within, from), (next.get(join(within, from)) ?? new Set()).add(join(within, to)));
  function reachableFrom(start: string) {
    const found = new Set([start]);
    for (const each of found) for (const other of next.get(each) ?? []) found.add(other);
    return found;
  }
  const circular = imports.filter(({ within, from, to }) =>
    reachableFrom(join(within, to)).has(join(within, from)),
  );
  expect(textsOf(circular)).toEqual([]);
});

test('the hub names no outside system', () => {
  const isNaming = (file: string) =>
    /jenkins|jira|git(hub|lab|ea)|slack|pagerduty/i.test(readFileSync(ROOT + file, 'utf8'));
  expect(sources.filter((file) => file.startsWith('hub/') && isNaming(file))).toEqual([]);
});
