import { expect, test } from 'vitest';
import { seeded } from '../../test/support/chaos/random.ts';
import { repeating, runWith } from '../../test/support/runs.ts';
import { toolHub } from '../../test/support/tool-hub.ts';
import { failedIn } from '../analysis/bisect/results.ts';
import { verify } from './verify.ts';

const undoing = (name: string) =>
  `diff --git a/${name}.js b/${name}.js\n--- a/${name}.js\n+++ b/${name}.js\n@@ -1 +1 @@\n-new\n+old\n`;
const REVERT = ['mail', 'tax', 'cart'].map(undoing).join('');
const ending = (hasPassed: boolean) => (hasPassed ? 'passed' : 'failed');

/** Verifies the revert of three files. Every failure of the first run is one to fix. */
function verifyWith(runOnce: (args: any) => any, run = runOnce({ rev: 'bad', patch: '', only: [] })) {
  const failure = {
    commit: 'bad',
    before: 'good',
    branches: [],
    suspects: [],
    run,
    targets: failedIn(run.tests),
  };
  return verify(
    { suspect: {} as any, paths: [] },
    REVERT,
    failure,
    toolHub({ run_command: repeating(runOnce) }),
  );
}

test('a revert is cut down to the hunk that matters, which spares the test that the rest would break', async () => {
  const attempt = await verifyWith(({ patch }) =>
    runWith({ adds: ending(patch.includes('tax')), greets: ending(!patch.includes('mail')) }),
  );
  expect(attempt).toMatchObject({ result: 'verified', patch: undoing('tax'), fixed: [{ name: 'adds' }] });
});

test.each([
  ['fails', { greets: 'failed' }],
  ['is skipped', { greets: 'skipped' }],
  ['does not run', {}],
])('a patch is not verified if another test then %s', async (_, others) => {
  const attempt = await verifyWith(({ patch }) =>
    runWith(patch ? { adds: 'passed', ...others } : { adds: 'failed', greets: 'passed' }),
  );
  expect(attempt).toMatchObject({ result: 'breaks', broken: [{ name: 'greets' }] });
});

test('a failing test that no longer runs is not fixed', async () => {
  const attempt = await verifyWith(({ patch }) =>
    runWith({ adds: patch ? 'skipped' : 'failed', greets: 'passed' }),
  );
  expect(attempt.result).toBe('fails');
});

test('a test that fails anyway does not hide a fix, but one that the suspects broke must pass', async () => {
  const failingSince = (first: string) =>
    verifyWith(({ rev, patch }) =>
      runWith({
        adds: ending(rev === 'good' || patch !== ''),
        signs: ending(rev === 'good' && first === 'bad'),
      }),
    );
  expect(await failingSince('good')).toMatchObject({ result: 'verified', unrelated: [{ name: 'signs' }] });
  expect(await failingSince('bad')).toMatchObject({ result: 'fails' });
});

test('a build that did not reach its tests is fixed once only old failures are left', async () => {
  const attempt = await verifyWith(({ rev, patch }) =>
    rev === 'good' || patch.includes('cart')
      ? runWith({ adds: 'passed', signs: 'failed' })
      : { exit_code: 2, output: 'cart.js: syntax error' },
  );
  expect(attempt).toMatchObject({
    result: 'verified',
    patch: undoing('cart'),
    unrelated: [{ name: 'signs' }],
  });
});

test('a file that did not load is fixed once its tests pass', async () => {
  const attempt = await verifyWith(({ patch }) =>
    runWith(patch ? { adds: 'passed' } : { '/work/cart.test.js': 'failed' }),
  );
  expect(attempt.result).toBe('verified');
});

test('a test that fails only after others is not taken for flaky', async () => {
  const attempt = await verifyWith(({ patch, only }) =>
    runWith({ adds: ending(only.length > 0 || patch.includes('tax')) }),
  );
  expect(attempt).toMatchObject({ result: 'verified', patch: expect.stringContaining('tax') });
});

test.each([
  ['test by test', (hasPassed) => runWith({ adds: ending(hasPassed) })],
  ['by its status', (hasPassed) => ({ exit_code: Number(!hasPassed), output: '' })],
])('chance verifies at most one patch in a hundred, judged %s', async (_, runOf) => {
  const random = seeded(1);
  for (const rate of [0.3, 0.5, 0.7]) {
    let verified = 0;
    for (let trial = 0; trial < 300; trial++) {
      const { result } = await verifyWith(() => runOf(!random.chance(rate)), runOf(false));
      verified += Number(result === 'verified');
    }
    expect(verified).toBeLessThanOrEqual(3);
  }
});
