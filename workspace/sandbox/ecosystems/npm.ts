import { z } from 'zod';
import type { TestName } from '../../../schemas/tools/changes.ts';
import { anyOf, type Ecosystem, REPORTS, type Runner } from './ecosystem.ts';

/** Reports join a test's title to those of its suites in different ways. The last part is always in the title. */
const titles = (tests: TestName[]) => anyOf(tests.map(({ name }) => name.split(/ [>›] /).at(-1) ?? name));

const RUNNERS: Record<string, Runner> = {
  jest: {
    test: `npm test -- --json --outputFile=${REPORTS}/jest.json "$@"`,
    select: (tests) => [`--testNamePattern=${titles(tests)}`],
  },
  vitest: {
    test: `npm test -- --reporter=default --reporter=junit --outputFile.junit=${REPORTS}/vitest.xml "$@"`,
    select: (tests) => [`--testNamePattern=${titles(tests)}`],
  },
  mocha: {
    test: `npm test -- --reporter=xunit --reporter-option=output=${REPORTS}/mocha.xml "$@"`,
    select: (tests) => [`--grep=(?:${titles(tests)})`],
  },
};
const ANY_OTHER: Runner = { test: 'npm test', select: () => [] };

const Manifest = z.object({ scripts: z.object({ test: z.string() }) });

/** If the file is broken, npm will say so. */
function testScriptIn(manifest: string): string {
  try {
    return Manifest.parse(JSON.parse(manifest)).scripts.test;
  } catch {
    return '';
  }
}

export const npm: Ecosystem = {
  name: 'npm',
  markers: ['package.json'],
  dependencyFiles: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|patches\/[^/]+\.patch)$/,
  install: 'if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then npm ci; else npm install; fi',
  online: (registry) => ({
    npm_config_registry: registry,
    npm_config_cache: '/tmp/npm',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  }),
  offline: { npm_config_offline: 'true', npm_config_update_notifier: 'false' },
  async runner(read) {
    const script = testScriptIn(await read('package.json'));
    // npm adds arguments to the script's last command, which must not have a reporter of its own.
    const last = script.split(/&&|[;|]/).at(-1) ?? '';
    const name = /(?:^|\s)(jest|vitest|mocha)(?:\s|$)/.exec(last)?.[1] ?? '';
    const runner = RUNNERS[name];
    if (!runner) return ANY_OTHER;
    return /\s(-R|--reporter)\b/.test(last) ? { ...runner, test: 'npm test -- "$@"' } : runner;
  },
};
