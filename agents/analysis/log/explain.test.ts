import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildLog, FAILURES, SERVERS } from '../../../test/support/build-logs.ts';
import { Excerpt } from './excerpt.ts';
import { explainLog } from './index.ts';

const numbers = (rows) => rows.map(({ number }) => number);

describe.each(Object.keys(SERVERS))('in a log of %s', (server) => {
  test.each(Object.entries(FAILURES))(
    'the error of %s is shown and quoted, and no re-run is advised',
    async (_tool, output) => {
      const { text, causes } = buildLog(server, output);
      const { lines, passage, trouble } = await explainLog([text]);
      expect(numbers(lines)).toEqual(expect.arrayContaining(causes));
      expect(numbers(passage)).toContain(causes[0]);
      expect(trouble).toBeUndefined();
    },
  );

  test.each([
    "!fatal: unable to access 'https://git.test/shop.git/': Could not resolve host: git.test",
    'npm error code ECONNRESET\n!npm error network request to https://registry.test/a failed, reason: socket hang up',
    '![ERROR] Failed to execute goal on project shop: Could not transfer artifact a:b:jar:1 from/to central: status code: 503',
    '!requests.exceptions.HTTPError: 502 Server Error: Bad Gateway for url: https://files.test/a',
    '!go: example.com/lib@v1.0.0: Get "https://proxy.test/example.com/lib/@v/v1.0.0.info": EOF',
    'WARNING: Uploading artifacts to coordinator... 502 status=502\nWARNING: Retrying...\n!WARNING: Uploading artifacts to coordinator... 502 status=502\nWARNING: Giving up\nFATAL: invalid argument',
    "!cp: erreur d'écriture de 'app.tar': Aucun espace disponible sur le périphérique",
    '!toomanyrequests: You have reached your pull rate limit.',
    '!c++: fatal error: Killed signal terminated program cc1plus\ncompilation terminated.',
    '!src/cart.c:90:1: fatal error: error writing to /tmp/cc1.s: No space left on device',
  ])('a re-run is advised for %s', async (output) => {
    const { text, causes } = buildLog(server, output);
    const { lines, trouble } = await explainLog([text]);
    expect([trouble?.number]).toEqual(causes);
    expect(numbers(lines)).toContain(causes[0]);
  });
});

test.each([
  ['a bare exit code', 'Process completed with exit code 1.'],
  [
    'a download that worked on a retry',
    'WARNING: Retrying after Read timed out\nCollecting a\nERROR: No matching distribution found for b\nERROR: giving up',
  ],
  ['a lint rule with a number like a status', 'a.py:3:1: E502 the backslash is redundant'],
  ['a diff that mentions one', 'Diff in a.rs at line 3:\n+    Err("Service Unavailable")'],
  ['a missing file on a server', 'curl: (22) The requested URL returned error: 404'],
  ['a number that looks like a status', 'lint found 502 problems\nsrc/a.js: error 502:7 is too long'],
  ['a local service that was never started', 'Error: connect ECONNREFUSED 127.0.0.1:5432'],
  [
    'what a passing test printed',
    '=== RUN   TestRetry\n    a_test.go:9: connection reset by peer\n--- PASS: TestRetry (0.00s)\ncoverage is too low',
  ],
  [
    "a step's own script",
    '##[group]Run ./check.sh\ngrep -q "No space left on device" out && exit 1\n##[endgroup]\n##[error]Process completed with exit code 1.',
  ],
  ['a test that asserts on a trouble', 'AssertionError: expected "ok" but got "503 Service Unavailable"'],
  ['a passing test that is named after one', '✓ retries on ECONNRESET\nCoverage is below the threshold'],
  [
    'a failed test that met one',
    '--- FAIL: TestServe (0.1s)\n    read tcp 127.0.0.1:80: connection reset by peer',
  ],
  [
    'a compile error, and then a trouble',
    'a.c:1:1: error: no such type\n+ upload\ncurl: (6) Could not resolve host: a.test',
  ],
  ['an image that does not exist', 'ERROR: Job failed: failed to pull image "shop:typo": manifest unknown'],
  ['source code that mentions one', 'warning: unused\n12 |   log("no space left on device");'],
])('no re-run is advised for %s', async (_what, log) => {
  expect((await explainLog([log])).trouble).toBeUndefined();
});

test.each([
  [
    'what came before a missing report',
    "+ git pull\nCannot pull: there are local changes.\nBuild step 'Execute shell' marked build as failure\nERROR: No test report files were found.",
    'Cannot pull: there are local changes.',
  ],
  [
    'a line without spelt-out colours',
    '^[[31mFAILED^[[0m test_cart.py::test_total',
    'FAILED test_cart.py::test_total',
  ],
  [
    "a Go test's own words, out of its events",
    [
      ['output', 'TestTotal', '    cart_test.go:4: wanted "100"\n'],
      ['output', 'TestTotal', '--- FAIL: TestTotal (0.00s)\n'],
      ['output', 'TestRetry', '    net_test.go:9: error: connection reset by peer\n'],
      ['pass', 'TestRetry'],
    ]
      .map(([Action, Test, Output]) => JSON.stringify({ Action, Test, Output }))
      .join('\n'),
    '    cart_test.go:4: wanted "100"',
  ],
  [
    "an error, not the script's way out",
    '+ ./check.sh\nfatal: no tag describes HEAD\n+ echo Stopping\nStopping\n+ exit 1\nERROR: script returned exit code 1',
    'fatal: no tag describes HEAD',
  ],
])('the cause is %s', async (_what, log, text) => {
  expect(await explainLog([log])).toMatchObject({ cause: { text }, trouble: undefined });
});

test.each([
  '+ ./check.sh\nAdd an entry to the changelog\nERROR: script returned exit code 1',
  'ERROR: script returned exit code 1',
])('a log that names no error has no cause, and is still quoted (%#)', async (log) => {
  const { cause, passage } = await explainLog([log]);
  expect(cause).toBeUndefined();
  expect(passage.map(({ text }) => text)).toEqual(log.split('\n').slice(-2));
});

test('an early failure is found above 300,000 lines of a chatty service', async () => {
  const noise = Array.from({ length: 1000 }, (_, n) =>
    n % 20 ? `GET /orders/${n} 200\n` : `ERROR cache miss ${n}\n`,
  ).join('');
  const chunks = [noise, `${FAILURES.go.replace('!', '')}\n`, ...Array(300).fill(noise)];
  expect(numbers((await explainLog(chunks)).lines)).toEqual(expect.arrayContaining([1001, 1002]));
});

test('what is kept of a log is bounded, even if it is one line', () => {
  for (const chunk of ['x'.repeat(1 << 20), '\n'.repeat(1 << 18), 'Error: no\n'.repeat(1 << 16)]) {
    const excerpt = new Excerpt();
    for (let count = 0; count < 20; count++) excerpt.add(chunk);
    const lines = excerpt.finish();
    expect(lines.length).toBeLessThan(12_000);
    expect(lines.every(({ text }) => text.length <= 500)).toBe(true);
  }
});

test('a byte order mark and CRLF change nothing', async () => {
  const { text } = buildLog('Jenkins', FAILURES.pytest);
  expect(await explainLog([`\ufeff${text.replaceAll('\n', '\r\n')}`])).toEqual(await explainLog([text]));
});

test('any text gives at most 30 lines that exist, however it is cut into chunks', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\n', '\n', '\r', '\x1b[31m', 'error: ', 'FAIL a\n'.repeat(40), 'ab'.repeat(7000)),
  );
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 40, size: 'max' }), async (pieces) => {
    const text = pieces.join('');
    const { lines, passage } = await explainLog(pieces);
    expect(passage.length).toBeLessThanOrEqual(10);
    expect(passage.length > 0).toBe(lines.length > 0);
    expect(lines).toEqual((await explainLog([text])).lines);
    expect(lines.length).toBeLessThanOrEqual(30);
    for (const { number } of lines) expect(text.split('\n')[number - 1]).toMatch(/\S/);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
