import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { signalbox } from '../../test/support/cli.ts';
import { scratchDir } from '../../test/support/scratch.ts';

const LOG =
  "+ make\nsrc/cart.c:3:1: error: unknown type name 'item'\x1b]0;title\x07\nmake: *** [all] Error 1\n";
const JUNIT = `<testsuite name="shop">
  <testcase classname="shop.CartTest" name="total"><failure message="expected 30"/></testcase>
  <testcase classname="shop.CartTest" name="tax"><skipped/></testcase>
  <testcase classname="shop.CartTest" name="empty"/>
</testsuite>`;
const JENKINS = {
  suites: [{ name: 'shop', cases: [{ className: 'CartTest', name: 'total', status: 'REGRESSION' }] }],
};

async function explain(files, names = Object.keys(files), input = '') {
  const { status, stdout, stderr } = await signalbox(['explain', '--json', ...names], {
    cwd: scratchDir(files),
    input,
  });
  return {
    status,
    stderr,
    results: stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  };
}

test('gives one line for each file, in order, whatever its kind', async () => {
  const { status, results } = await explain({
    'a.log': LOG,
    report: JUNIT,
    'jenkins.json': JSON.stringify(JENKINS),
    'b.log': 'fatal: Could not resolve host: git.test',
    'empty.log': '',
  });
  expect(status).toBe(0);
  expect(results).toMatchObject([
    { file: 'a.log', lines: expect.arrayContaining([2]), intermittent: false },
    { file: 'report', tests: { total: 3, failed: 1, skipped: 1 } },
    { file: 'jenkins.json', tests: { total: 1, failed: 1, skipped: 0 } },
    { file: 'b.log', lines: [1], intermittent: true },
    { file: 'empty.log', lines: [], intermittent: false },
  ]);
});

test('reads a log alike when it is gzipped, in UTF-16 or piped in', async () => {
  const files = { plain: LOG, zipped: gzipSync(LOG), wide: Buffer.from(`\ufeff${LOG}`, 'utf16le') };
  const { results } = await explain(files, [...Object.keys(files), '-'], LOG);
  expect(results.map(({ lines }) => lines)).toEqual(Array(4).fill(results[0].lines));
});

test('refuses a log whose lines end in CR alone, but not one that begins with a progress bar', async () => {
  const files = { 'old.log': LOG.replace(/\r?\n/g, '\r'), 'slow.log': `${'12%\r'.repeat(100_000)}\n${LOG}` };
  const { status, results } = await explain(files, Object.keys(files));
  expect(status).toBe(2);
  expect(results).toMatchObject([{ error: expect.stringContaining('CR alone') }, { cause: {} }]);
});

test('names each file that it cannot read, and goes on to the others', async () => {
  const files = { 'cut.xml': JUNIT.slice(0, 90), 'cut.gz': gzipSync(LOG).subarray(0, 30), 'a.log': LOG };
  const { status, stderr, results } = await explain(files, ['missing.log', ...Object.keys(files)]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/missing\.log.*\n.*cut\.xml.*\n.*cut\.gz/);
  expect(results.map((result) => 'error' in result)).toEqual([true, true, true, false]);
});

test('shows people the error and the failed tests, and lets no text steer the terminal', async () => {
  const { stdout } = await signalbox(['explain', 'a.log', 'a.xml'], {
    cwd: scratchDir({ 'a.log': LOG, 'a.xml': JUNIT }),
  });
  expect(stdout).toMatch(/^a.log: src\/cart.c:3:1: error: unknown type name/);
  expect(stdout).toContain("> 2  src/cart.c:3:1: error: unknown type name 'item'");
  expect(stdout).toContain('a.xml: 3 tests, 1 failed, 1 skipped\n  expected 30\n    CartTest.total');
  expect(stdout).not.toContain('\x1b');
});

test('shows the error in the output of a test that only exited, and refuses JSON of an unknown format', async () => {
  const exited = `<testsuite><testcase name="t"><error message="exited with error code 1"/></testcase>
    <system-out>Executing tests\nprice.cc:8: Assertion 'net == 100' failed.</system-out></testsuite>`;
  const { stdout, stderr } = await signalbox(['explain', 'a.xml', 'b.json'], {
    cwd: scratchDir({ 'a.xml': exited, 'b.json': '{"stats":{"failures":1}}' }),
  });
  expect(stdout).toMatch(/skipped\n {2}price.cc:8: Assertion/);
  expect(stderr).toContain('b.json: this JSON is no test report');
});

test('a log that is not UTF-8 is named as such, until its encoding is given', async () => {
  const files = { 'a.log': Buffer.from('src/a.c:3:1: error: \xb4\xed\xce\xf3\n', 'latin1') };
  expect((await explain(files)).results[0].warning).toContain('not UTF-8');
  const [result] = (await explain(files, ['--encoding', 'gbk', 'a.log'])).results;
  expect(result.cause.text).toContain('错误');
  expect(result.warning).toBeUndefined();
});
