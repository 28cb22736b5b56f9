import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadInput } from '../../../schemas/errors.ts';
import { TestReport } from '../../../schemas/test-report.ts';
import { looksLikeTestReport, readTestReport } from './index.ts';

const read = (report) => readTestReport(Buffer.from(report));
const suite = (inner) => `<testsuite name="S" tests="99">${inner}</testsuite>`;
const failing = (body, attributes = '') =>
  `<testcase classname="C" name="t"><failure ${attributes}>${body}</failure></testcase>`;
const PASSING = '<testcase name="ok"/>';
const RED = suite(failing('größer') + PASSING);
const declared = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>\n${RED}`;

describe('JUnit XML', () => {
  test('counts cases at any depth, whatever the suites declare, and a failure beats a skip', () => {
    const both = '<testcase name="b"><skipped/><error/><failure/></testcase>';
    const skipped = '<testcase name="s"><skipped/></testcase>';
    const report = read(`<testsuites>${suite(suite(both + skipped) + PASSING + PASSING)}</testsuites>`);
    expect(report).toMatchObject({
      total: 4,
      failed: 1,
      skipped: 1,
      failures: [{ class_name: 'S', name: 'b' }],
    });
  });

  test("gives a failure its place and text, and its suite's output when it has none", () => {
    const xml = suite(
      `<properties><property name="password" value="hunter2"/></properties>
       <testcase classname="a.B" name="x &amp; y" file="a/B.java" line="7">
         <failure message="one&#10;two"><![CDATA[a <b> &lt;]]> &lt;c</failure><failure>again</failure>
       </testcase><system-out>from the suite</system-out>`,
    );
    expect(read(xml).failures).toEqual([
      {
        class_name: 'a.B',
        name: 'x & y',
        file: 'a/B.java',
        line: 7,
        message: 'one\ntwo',
        details: 'a <b> &lt; <c\nagain',
        output: 'from the suite',
      },
    ]);
  });

  test('a pass on a rerun is flaky, and a test that failed every time is one failure', () => {
    const flaky =
      '<testcase name="f"><flakyError message="m"><stackTrace>at X</stackTrace></flakyError></testcase>';
    const broken = '<testcase name="b"><failure/><rerunFailure/><rerunError/></testcase>';
    expect(read(suite(flaky + broken))).toMatchObject({
      total: 2,
      failed: 1,
      failures: [{ name: 'b', failed_attempts: 3 }],
      flaky: [{ name: 'f', message: 'm', details: 'at X', failed_attempts: 1 }],
    });
  });

  test('a suite that could not start is listed, but is no test', () => {
    expect(read(suite('<error message="no such class"/>'))).toMatchObject({
      total: 0,
      failures: [{ class_name: 'S', name: '<init>', message: 'no such class' }],
    });
  });

  test.each([
    ['raw colour codes', '\u001b[31mred\u001b[0m', 'red'],
    ['control characters', 'a\u0000\u0008b&#0;&#27;[1mc', 'abc'],
    ["pytest's spelling of an escape", '#x1B[1mbold#x1B[0m', 'bold'],
    ['a bare ampersand', 'a && b; c', 'a && b; c'],
    ['bare angle brackets', 'expected:<a> but <init> <!-- 1 < 2', 'expected:<a> but <init> <!-- 1 < 2'],
    ['undefined entities', '&nbsp;&xxe;&#99999999;', '&nbsp;&xxe;&#99999999;'],
    [
      'a report quoted in CDATA',
      '<![CDATA[</failure></testcase><testcase/>]]>',
      '</failure></testcase><testcase/>',
    ],
    ['CRLF and CR', 'a\r\nb\rc', 'a\nb\nc'],
  ])('reads a failure with %s', (_, body, details) => {
    expect(read(suite(failing(body) + PASSING))).toMatchObject({
      total: 2,
      failed: 1,
      failures: [{ details }],
    });
  });

  test('reads attributes with unescaped quotes and brackets', () => {
    const [failure] = read(suite(failing('', 'message="wanted "a" got <b> & c" type=\'E\''))).failures;
    expect(failure.message).toBe('wanted "a" got <b> & c');
  });

  test.each([
    ['a byte order mark', `\ufeff${declared('UTF-8')}`],
    ['text before and after', `\n\n> shop@1.0.0 test\n> mocha\n\n${declared('UTF-8')}\nDone in 2s <3`],
    ['a harmless DOCTYPE and a comment', `<!DOCTYPE testsuite>\n<!-- <testcase/> -->${RED}`],
    ['ISO-8859-1', Buffer.from(declared('ISO-8859-1'), 'latin1')],
    ['UTF-16LE', Buffer.from(`\ufeff${declared('UTF-16')}`, 'utf16le')],
    ['UTF-16BE with no mark', Buffer.from(declared('UTF-16'), 'utf16le').swap16()],
    ['UTF-8 that claims to be UTF-16', declared('utf-16')],
  ])('a file with %s is read like a clean one', (_, file) => {
    expect(read(file)).toEqual(read(RED));
    expect(looksLikeTestReport(Buffer.from(file))).toBe(true);
  });

  test('an undeclared encoding is taken from the setting, or refused if it hides a name', () => {
    const latin1 = (xml) => Buffer.from(xml, 'latin1');
    const named = latin1(suite('<testcase name="größer"><failure/></testcase>'));
    expect(readTestReport(named, { encoding: 'windows-1252' }).failures[0].name).toBe('größer');
    expect(() => read(named)).toThrow('not UTF-8');
    expect(read(latin1(RED))).toMatchObject({ total: 2, failed: 1 });
    expect(readTestReport(Buffer.from(declared('UTF-8')), { encoding: 'gbk' })).toEqual(read(RED));
  });

  test('concatenated documents add up', () => {
    expect(read(`${declared('UTF-8')}\n\ufeff${declared('UTF-8')}`)).toMatchObject({ total: 4, failed: 2 });
  });

  test.each([
    ['', /empty/],
    ['<html><body>502</body></html>', /no test report.*<html>/],
    ['<tests><test name="a"/></tests>', /no test report/],
    ['{"message":"hello"}', /no test report of Jenkins/],
    [`<!DOCTYPE a [<!ENTITY b "c">]>${RED}`, /entities/],
    [`<testsuite><testcase>${RED}`, /cut short/],
    [suite('<testcase><failure>a</testcase>'), /line 1: <failure> is not closed/],
    [`${RED}<?xml version="1.0"?>`, /cut short/],
    [declared('klingon'), /unknown encoding "klingon"/],
    [suite('<a>'.repeat(200)), /deeper than 128/],
  ])('refuses what it cannot count, and says why (%#)', (file, cause) => {
    expect(() => read(file)).toThrow(cause);
    expect(() => read(file)).toThrow(BadInput);
  });

  test('a report that is cut anywhere is an error, never fewer failures', () => {
    const xml = `<testsuites>${suite(PASSING + failing('<![CDATA[x]]>', 'message="m"'))}${RED}</testsuites>`;
    for (let end = 0; end < xml.length; end++) expect(() => read(xml.slice(0, end))).toThrow(BadInput);
  });

  test('keeps exact counts and both ends of a trace, within a bounded size', () => {
    const report = read(suite(failing(`first${'é😀'.repeat(3000)}last`).repeat(1000)));
    expect(report).toMatchObject({ total: 1000, failed: 1000, failures: { length: 200 } });
    expect(report.outcomes).toEqual([
      { class_name: 'C', passed: [], failed: Array(1000).fill('t'), skipped: [] },
    ]);
    expect(report.failures[0].details).toMatch(/^first[é😀…\n]{1,6000}last$/u);
  });

  test.each(['<a b="', '<a b="c" ', '<a ', '<', '&#1', '\u001b[8mha:', '<![CDATA[]]>', '" ', ' '])(
    'megabytes of %j end in an answer, not a hang',
    (piece) => {
      const noise = piece.repeat(2e6 / piece.length);
      expect(read(suite(failing(noise))).failed).toBe(1);
      expect(() => read(`<testsuite>${noise}>`)).toThrow(BadInput);
    },
  );

  test('any escaped text comes back as it was, and any bytes give a report or BadInput', () => {
    const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.codePointAt(0)};`);
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (inner) => {
        const text = `a${inner}z`;
        const [failure] = read(suite(failing(escaped(text), `message="${escaped(text)}"`))).failures;
        expect(failure).toMatchObject({ message: text, details: text });
      }),
      { seed: 1 },
    );
    const pieces = fc.constantFrom(...RED.split(/(?=[<" ])/), '<![CDATA[', ']]>', '<!--', '&', '\ud800');
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
        try {
          TestReport.parse(read(`<testsuite>${parts.join('')}</testsuite>`));
        } catch (error) {
          expect(error).toBeInstanceOf(BadInput);
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("Jenkins's JSON", () => {
  const cases = ['PASSED', 'FIXED', 'SKIPPED', 'FAILED', 'REGRESSION'].map((status) => ({
    className: 'C',
    name: status,
    status,
    age: 2,
    errorDetails: null,
  }));
  const plain = { _class: 'hudson.tasks.junit.TestResult', failCount: 2, suites: [{ cases, stdout: 'out' }] };

  test('counts old and new statuses, and keeps the age', () => {
    expect(read(JSON.stringify(plain))).toMatchObject({
      total: 5,
      failed: 2,
      skipped: 1,
      failures: [{ name: 'FAILED', age: 2, output: 'out' }, { name: 'REGRESSION' }],
    });
    expect(looksLikeTestReport(Buffer.from(JSON.stringify(plain)))).toBe(true);
  });

  test('adds up the cells of a matrix, some of which have no result', () => {
    const matrix = { childReports: [{ result: plain }, { result: null }, { result: plain }] };
    expect(read(JSON.stringify(matrix))).toMatchObject({ total: 10, failed: 4, skipped: 2 });
  });

  test('never takes a test for passed because its status is unknown or left out', () => {
    expect(() => read('{"suites":[{"cases":[{"status":"BROKEN"}]}]}')).toThrow('unknown status "BROKEN"');
    expect(read('{"failCount":1,"suites":[{"cases":[{"name":"a"}]}]}').failed).toBe(1);
  });

  test('falls back on the declared counts when no case is listed', () => {
    expect(read('{"failCount":2,"skipCount":1,"totalCount":9}')).toMatchObject({ total: 9, failed: 2 });
  });
});

test.each([
  '<Thread-1> starting\nBUILD FAILED',
  '<?xml version="1.0"?>\n<project/>',
  '{"level":"info","duration":3}\n{"level":"error"}',
  '{"duration":3,"msg":"compiled"}\nFAILED',
  '{"_class":"WorkflowRun","actions":[{"failCount":1,"totalCount":4}]}',
  `${'+ make\n'.repeat(20)}${RED}`,
])('a console log is not taken for a report (%#)', (log) => {
  expect(looksLikeTestReport(Buffer.from(log))).toBe(false);
});
