import { z } from 'zod';
import type { TestName } from '../../../schemas/tools/changes.ts';
import { anyOf, type Ecosystem, REPORTS, type Runner } from './ecosystem.ts';

/** Reports join a test's title to those of its suites in different ways. The last part is always in the title. */
const titles = (tests: TestName[]) => anyOf(tests.map(({ name }) => name.split(/ [>›] /).at(-1) ?? name));

interface KnownRunner extends Pick<Runner, 'select'> {
  /** Arguments that make it write a report. */
  reporting: string;
}

const RUNNERS: Record<string, KnownRunner> = {
  jest: {
    reporting: `--json --outputFile=${REPORTS}/jest.json`,
    select: (tests) => [`--testNamePattern=${titles(tests)}`],
  },
  vitest: {
    reporting: `--reporter=default --reporter=junit --outputFile.junit=${REPORTS}/vitest.xml`,
    select: (tests) => [`--testNamePattern=${titles(tests)}`],
  },
  mocha: {
    reporting: `--reporter=xunit --reporter-option=output=${REPORTS}/mocha.xml`,
    select: (tests) => [`--grep=(?:${titles(tests)})`],
  },
};
const ANY_OTHER: Runner = { test: 'npm test', select: () => [] };

const OWN_REPORTER = /\s(-R|--reporter)[ =]\s*\S+/g;
const CHECKS_STYLE = /\b((es|ts|ox)?lint|standard|xo|prettier|biome)\b/;

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });

/** If the file is broken, npm will say so. */
function scriptsIn(manifest: string): Map<string, string> {
  try {
    return new Map(Object.entries(Manifest.parse(JSON.parse(manifest)).scripts));
  } catch {
    return new Map();
  }
}

/** The commands that a script runs in turn, with those of its hooks and of the scripts that it calls. Each script is opened once. */
function stepsOf(name: string, unopened: Map<string, string>): string[] {
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const steps = unopened.get(each)?.split('&&') ?? [];
    unopened.delete(each);
    return steps.flatMap((step) => {
      const called = /^\s*npm run(?:-script)?(?: -s| --silent)? ([\w:.-]+)\s*$/.exec(step)?.[1] ?? '';
      return unopened.has(called) ? stepsOf(called, unopened) : step.trim();
    });
  });
}

const runnerOf = (step: string): KnownRunner | undefined =>
  RUNNERS[/(?:^|\s)(jest|vitest|mocha)(?:\s|$)/.exec(step)?.[1] ?? ''];

/** A step can be given arguments, or left out, only if it is one whole command that needs nothing of npm's. */
const isPlain = (step: string) =>
  /^([^'"]|'[^']*'|"[^"]*")+$/.test(step) && !/[;|&()<>#`\n]|^cd |\$\{?npm_/.test(step);

function runnerIn(scripts: Map<string, string>): Runner {
  const steps = stepsOf('test', new Map(scripts));
  const [step = '', ...others] = steps.filter(runnerOf);
  const runner = runnerOf(step);
  // The report of one of several would leave out the others' tests.
  if (!runner || others.length > 0) return ANY_OTHER;
  const { reporting, select } = runner;
  const bare = step.replace(OWN_REPORTER, '');

  if (steps.every(isPlain) && (steps.length > 1 || bare !== step || scripts.get('test')?.trim() !== step)) {
    // A run of chosen tests needs what builds them, but no check of style and nothing that comes after.
    const commands = steps.map((each, place) => {
      if (each === step) return `${bare} ${reporting} "$@"`;
      return place > steps.indexOf(step) || CHECKS_STYLE.test(each) ? `{ [ $# -gt 0 ] || ${each}; }` : each;
    });
    return { test: `PATH="$PWD/node_modules/.bin:$PATH"; ${commands.join(' && ')}`, select };
  }
  // npm adds arguments to the script's last command, which must not get a second reporter.
  const last =
    scripts
      .get('test')
      ?.split(/&&|[;|]/)
      .at(-1) ?? '';
  if (runnerOf(last) !== runner) return ANY_OTHER;
  return { test: bare === step ? `npm test -- ${reporting} "$@"` : 'npm test -- "$@"', select };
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
  runner: async (read) => runnerIn(scriptsIn(await read('package.json'))),
};
