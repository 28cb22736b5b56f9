import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { BadInput } from '../../../schemas/errors.ts';
import { zip } from '../../../test/support/zip.ts';
import { readReports, unpackReports } from './files.ts';

const RED = '<testsuite><testcase name="a"><failure/></testcase></testsuite>';
const TESTNG = '<testng-results><class><test-method name="a" status="FAIL"/></class></testng-results>';
const read = async (bytes) => readReports(await unpackReports([{ bytes: await bytes }]));

function tar(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}

const FILES = {
  'a/TEST-a.xml': RED,
  'a/._TEST-a.xml': '\0\x05\x16\x07',
  'b/results.tap.gz': gzipSync('1..1\nok 1'),
  'coverage.xml': '<coverage lines="3"/>',
  'index.html': '<html></html>',
};

test.each([
  ['zip', () => zip(FILES)],
  ['tar', () => tar(FILES)],
  ['gzipped tar', async () => gzipSync(await tar(FILES))],
  ['tar in a zip', async () => zip({ 'all.tar': await tar(FILES) })],
])('the reports in a %s add up, and its other files are passed over', async (_, archive) => {
  expect(await read(archive())).toMatchObject({ total: 2, failed: 1 });
});

test("TestNG's and Surefire's copies of one run count once", async () => {
  const own = { 'out/testng-results.xml': TESTNG, 'out/junitreports/TEST-a.xml': RED };
  expect((await read(zip(own))).total).toBe(1);
  expect((await read(zip({ ...own, 'out/TEST-TestSuite.xml': RED }))).total).toBe(1);
});

test.each([
  ['holds no report', () => zip({ 'index.html': '<html>' }), /holds no test report/],
  ['holds an empty report', () => zip({ 'a.xml': RED, 'b.xml': '' }), /b\.xml: .*empty/],
  ['holds half a report', () => tar({ 'a.xml': RED.slice(0, 40) }), /a\.xml: .*cut short/],
  ['is half a zip', () => zip(FILES).subarray(0, 200), /zip file cannot be read/],
  ['is half a tar', async () => (await tar(FILES)).subarray(0, 1536), /tar file cannot be read/],
  ['ends after a member', async () => (await tar(FILES)).subarray(0, 1024), /cut short/],
  ['is half a gzip', () => gzipSync(RED).subarray(0, 30), /gzip file cannot be read/],
  [
    'is packed five times',
    () =>
      Array(5)
        .fill(0)
        .reduce((bytes) => gzipSync(bytes), RED),
    /deeper than 4/,
  ],
  [
    'unpacks to too much',
    () => Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(2 ** 20)))),
    /up to 100 MiB/,
  ],
])('an archive is refused if it %s', async (_, archive, cause) => {
  const error = await read(archive()).catch((error) => error);
  expect(error).toBeInstanceOf(BadInput);
  expect(error.message).toMatch(cause);
});
