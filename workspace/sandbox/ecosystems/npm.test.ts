import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../test/support/scratch.ts';
import { npm } from './npm.ts';

const MOCHA = '--reporter=xunit --reporter-option=output=/tmp/reports/mocha.xml';
const commandFor = async (scripts: object) =>
  (await npm.runner(async () => JSON.stringify({ scripts }))).test;

/** The programs that the command starts, each with its arguments. */
async function started(scripts: object, ...args: string[]) {
  const programs = ['eslint', 'tsc', 'mocha', 'tsd'].map((name) => `node_modules/.bin/${name}`);
  const cwd = scratchDir(
    Object.fromEntries(programs.map((path) => [path, '#!/bin/sh\necho "${0##*/}" "$@"'])),
  );
  for (const path of programs) chmodSync(join(cwd, path), 0o755);
  const printed = execFileSync('sh', ['-c', await commandFor(scripts), 'sh', ...args], { cwd });
  return String(printed).trim().split('\n');
}

test('the runner reports test by test, wherever the scripts call it and whatever its own reporter', async () => {
  const scripts = {
    pretest: 'tsc',
    test: 'npm run lint && npm run unit && tsd',
    lint: 'eslint .',
    unit: 'mocha --reporter dot "a b"',
  };
  expect(await started(scripts)).toEqual(['tsc', 'eslint .', `mocha a b ${MOCHA}`, 'tsd']);
  expect(await started(scripts, '--grep=a b')).toEqual(['tsc', `mocha a b ${MOCHA} --grep=a b`]);
  expect(await started({ test: 'mocha -R spec' })).toEqual([`mocha ${MOCHA}`]);
});

test.each([
  ['mocha', `npm test -- ${MOCHA} "$@"`],
  ['rm -f a; mocha', `npm test -- ${MOCHA} "$@"`],
  ['mocha -R dot $npm_package_config_files', 'npm test -- "$@"'],
  ['mocha | tee log', 'npm test'],
  ['sh -c "tsc && mocha -R dot" && tsd', 'npm test'],
  ['mocha && mocha other', 'npm test'],
  ['cd web && mocha', `npm test -- ${MOCHA} "$@"`],
  ['tape && npm run test', 'npm test'],
])('%s is left to npm', async (script, command) => {
  expect(await commandFor({ test: script })).toBe(command);
});
