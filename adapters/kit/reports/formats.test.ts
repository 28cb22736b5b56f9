import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadInput } from '../../../schemas/errors.ts';
import { TestReport } from '../../../schemas/test-report.ts';
import { scratchDir } from '../../../test/support/scratch.ts';
import { looksLikeTestReport, readTestReport } from './index.ts';

const read = (report) => readTestReport(Buffer.from(report));
const names = (tests) => tests.map(({ name }) => name);
const go = (...events) =>
  events
    .map(([Action, Test, Output]) => `${JSON.stringify({ Action, Package: 'shop/cart', Test, Output })}\n`)
    .join('');
const trx = (results, rest = '') => `<TestRun id="1"><Results>${results}</Results>${rest}</TestRun>`;
const testNg = (methods) =>
  `<testng-results><suite><test><class name="Cart">${methods}</class></test></suite></testng-results>`;
const jest = (suite, rest = {}) =>
  JSON.stringify({ numTotalTests: 3, ...rest, testResults: [{ name: '/ws/PR-7/cart.test.js', ...suite }] });

/** Each has the tests Empty, Total and Later: passed, failed with "wanted 100", and skipped. */
const REPORTS = {
  TRX: trx(
    `<UnitTestResult testId="1" testName="Shop.Cart.Empty" outcome="Passed"/>
     <UnitTestResult testId="2" testName="Total" outcome="Timeout"><Output><ErrorInfo><Message>wanted 100</Message></ErrorInfo></Output></UnitTestResult>
     <UnitTestResult testId="3" testName="Shop.Cart.Later" outcome="NotExecuted"/>`,
    '<TestDefinitions><UnitTest id="2"><TestMethod className="Shop.Cart, Shop, Version=1.0.0.0"/></UnitTest></TestDefinitions><ResultSummary outcome="Failed"/>',
  ),
  'NUnit 2': `<test-results><test-suite name="Cart" result="Failure"><results>
     <test-case name="Shop.Cart.Empty" executed="True" success="True"/>
     <test-case name="Shop.Cart.Total" executed="True" result="Error"><failure><message><![CDATA[wanted 100]]></message></failure></test-case>
     <test-case name="Shop.Cart.Later" executed="False"/></results></test-suite></test-results>`,
  'NUnit 3': `<test-run result="Failed"><test-suite name="Cart" result="Failed" site="Child"><failure><message>A child failed</message></failure>
     <test-case name="Empty" fullname="Shop.Cart.Empty" result="Passed"/>
     <test-case name="Total" fullname="Shop.Cart.Total" result="Failed"><failure><message>wanted 100</message></failure></test-case>
     <test-case name="Later" fullname="Shop.Cart.Later" result="Skipped" label="Ignored"/></test-suite></test-run>`,
  'xUnit.net': `<assemblies><assembly name="Shop.dll"><errors/><collection>
     <test name="Shop.Cart.Empty" type="Shop.Cart" result="Pass"/>
     <test name="Shop.Cart.Total" type="Shop.Cart" result="Fail"><failure><message>wanted 100</message></failure></test>
     <test name="Shop.Cart.Later" type="Shop.Cart" result="Skip"><reason>soon</reason></test></collection></assembly></assemblies>`,
  TestNG:
    testNg(`<test-method is-config="true" name="setUp" status="PASS"/><test-method name="Empty" status="PASS"/>
     <test-method name="Total" status="FAIL"><exception class="E"><message> <![CDATA[wanted 100]]> </message></exception></test-method>
     <test-method name="Later" status="SKIP"/>`),
  Go: `go: downloading example.com/lib v1.0.0\n${go(['start'], ['pass', 'Empty'], ['output', 'Total', '    cart_test.go:4: wanted 100\n'], ['fail', 'Total'], ['skip', 'Later'], ['fail'])}`,
  Jest: `\n> shop@1.0.0 test\n> jest --json\n\n${jest({
    status: 'failed',
    assertionResults: [
      { title: 'Empty', status: 'passed' },
      { title: 'Total', status: 'failed', failureMessages: ['Error: wanted 100\n    at cart.test.js:4:1'] },
      { title: 'Later', status: 'todo' },
    ],
  })}`,
  CTRF: JSON.stringify(
    {
      results: {
        tool: { name: 'any' },
        tests: [
          { name: 'Empty', status: 'passed' },
          { name: 'Total', status: 'failed', message: 'wanted 100' },
          { name: 'Later', status: 'pending' },
        ],
      },
    },
    null,
    2,
  ),
  TAP: 'ok 1 - Empty\nnot ok 2 - Total\n  ---\n  message: wanted 100\n  output: |\n    not ok 9 - printed\n  ...\nnot ok 3 - Later # TODO soon\n1..3',
};

describe.each(Object.entries(REPORTS))('%s', (_, report) => {
  test('gives every outcome and the message, however the file was saved', () => {
    const windows = report.replaceAll('\n', '\r\n');
    for (const file of [report, `\ufeff${windows}`, Buffer.from(`\ufeff${windows}`, 'utf16le')]) {
      expect(looksLikeTestReport(Buffer.from(file))).toBe(true);
      expect(read(file)).toMatchObject({
        total: 3,
        failed: 1,
        skipped: 1,
        failures: [{ name: 'Total', message: expect.stringContaining('wanted 100') }],
        outcomes: [{ passed: ['Empty'], failed: ['Total'], skipped: ['Later'] }],
      });
    }
  });

  test('is never green when it is cut short', () => {
    for (let end = 0; end < report.length; end++) {
      const isGreen = () => {
        try {
          return read(report.slice(0, end)).failures.length === 0;
        } catch (error) {
          if (error instanceof BadInput) return false;
          throw error;
        }
      };
      expect(isGreen(), report.slice(0, end)).toBe(false);
    }
  });

  test('gives a report or BadInput with any part taken out', () => {
    const place = fc.nat(report.length);
    const property = fc.property(place, place, (from, to) => {
      try {
        TestReport.parse(read(report.slice(0, from) + report.slice(to)));
      } catch (error) {
        expect(error).toBeInstanceOf(BadInput);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test.each([
  [
    'a JUnit suite that only declares it',
    '<testsuites failures="2"><testsuite name="S" errors="2"/></testsuites>',
    /declares 2/,
  ],
  [
    'a crashed .NET test host',
    trx(
      '<UnitTestResult testName="a" outcome="Passed"/>',
      '<ResultSummary outcome="Failed"><RunInfo outcome="Error"><Text>The host crashed</Text></RunInfo></ResultSummary>',
    ),
    /crashed/,
  ],
  [
    "NUnit's tear-down",
    '<test-run><test-suite result="Failed" site="TearDown"><failure><message>locked</message></failure><test-case result="Passed"/></test-suite></test-run>',
    /locked/,
  ],
  [
    "xUnit.net's clean-up",
    '<assemblies><assembly name="a"><errors><error><failure><message>locked</message></failure></error></errors></assembly></assemblies>',
    /locked/,
  ],
  [
    "TestNG's set-up",
    testNg('<test-method is-config="true" status="FAIL"><exception class="NoDatabase"/></test-method>'),
    /NoDatabase/,
  ],
  [
    'a Go package that does not compile',
    '{"ImportPath":"a [a.test]","Action":"build-output","Output":"a.go:3:1: undefined: b\\n"}\n{"Action":"fail","Package":"a","FailedBuild":"a [a.test]"}',
    /undefined: b/,
  ],
  [
    'the same before Go 1.24',
    `# a [a.test]\na.go:3:1: undefined: b\nFAIL\ta [build failed]\n${go(['pass'])}`,
    /undefined: b/,
  ],
  [
    'a Jest file that does not load',
    jest({ status: 'failed', message: '  ● Test suite failed to run\n\n    Cannot find module' }),
    /"Cannot find module/,
  ],
  ['an interrupted Jest run', jest({ status: 'passed' }, { wasInterrupted: true }), /interrupted/],
  ['a TAP producer that died', '1..3\nok 1', /3 tests, but 1 ran/],
  ['a TAP producer that gave up', 'TAP version 14\nBail out! no database', /no database/],
])('a failure outside the tests is listed, but not counted: %s', (_, report, cause) => {
  const { failed, failures } = read(report);
  expect([failed, names(failures)]).toEqual([0, ['<init>']]);
  expect(JSON.stringify(failures)).toMatch(cause);
});

describe('a test that is tried again', () => {
  const [FAILS, PASSES] = ['<testcase name="a"><failure message="m"/></testcase>', '<testcase name="a"/>'];
  const suite = (...cases) => `<testsuite name="S">${cases.join('')}</testsuite>`;

  test.each([
    ['JUnit', suite(FAILS, PASSES)],
    [
      "Jenkins's JSON",
      '{"failCount":1,"suites":[{"cases":[{"name":"a","status":"FAILED"},{"name":"a","status":"PASSED"}]}]}',
    ],
    [
      'TestNG',
      testNg('<test-method name="a" status="SKIP" retried="true"/><test-method name="a" status="PASS"/>'),
    ],
    ['Go', go(['fail', 'a'], ['fail'], ['pass', 'a'], ['pass'])],
    ['Jest', jest({ assertionResults: [{ title: 'a', status: 'passed', invocations: 2 }] })],
    ['CTRF', '{"results":{"tests":[{"name":"a","status":"passed","retries":1,"flaky":true}]}}'],
  ])('and passes is one flaky test in %s', (_, report) => {
    expect(read(report)).toMatchObject({
      total: 1,
      failures: [],
      flaky: [{ name: 'a', failed_attempts: 1 }],
      outcomes: [{ passed: ['a'], failed: [] }],
    });
  });

  test.each([
    ['it passed first', suite(PASSES, FAILS, PASSES)],
    ['it passed twice', suite(FAILS, PASSES, PASSES)],
    ['it passed in another suite', `<testsuites>${suite(FAILS)}${suite(PASSES)}</testsuites>`],
    ['the runner writes no attempts', `<testsuites name="jest tests">${suite(FAILS, PASSES)}</testsuites>`],
    ['Go ran it twice with -count', go(['fail', 'a'], ['run', 'a'], ['pass', 'a'], ['fail'])],
  ])('is not assumed when %s', (_, report) => {
    expect(read(report)).toMatchObject({ failed: 1, flaky: [] });
  });
});

test('a disabled test is skipped, and each message of a test is kept', () => {
  const report =
    read(`<testsuite><testcase status="notrun"/><testcase status="run" result="skipped"/><testcase status="disabled"/>
    <testcase status="run"><failure message="net"/><failure message="gross"/></testcase></testsuite>`);
  expect(report).toMatchObject({ total: 4, skipped: 3, failures: [{ message: 'net\ngross' }] });
});

test("Go's failed subtests stand for their parent, and a timeout fails the test that was running", () => {
  const subtests = read(
    go(
      ['fail', 'Tax/de'],
      ['pass', 'Tax/fr'],
      ['output', 'Tax', 'panic: nil map\n'],
      ['fail', 'Tax'],
      ['fail'],
    ),
  );
  expect(subtests).toMatchObject({ total: 2, failures: [{ name: 'Tax/de', message: 'panic: nil map' }] });
  expect(read(go(['run', 'Waits'], ['pause', 'Waits'], ['run', 'Hangs'], ['fail'])).outcomes).toMatchObject([
    { failed: ['Hangs'], skipped: ['Waits'] },
  ]);
});

test("a Jest test's name does not depend on the workspace", () => {
  expect(read(REPORTS.Jest.replace('PR-7', 'main')).outcomes).toEqual(read(REPORTS.Jest).outcomes);
});

test("TAP's subtests may also follow their point, in braces", () => {
  const inner =
    'not ok 1 - total # time=1ms\n    ---\n    error:\n        name: "Error"\n        message: "wanted 100"\n    ...\n1..1';
  expect(
    read(
      `TAP version 13\n1..2\nnot ok 1 - cart # time=2ms {\n${inner.replace(/^/gm, '    ')}\n}\nok 2 - tax`,
    ),
  ).toMatchObject({
    total: 2,
    failures: [{ class_name: 'cart', name: 'total', message: 'wanted 100' }],
  });
});

test("reads the TAP of Node.js's own runner", () => {
  const cwd = scratchDir({
    'cart.mjs': `import { describe, it } from 'node:test';
      describe('cart', () => {
        it('is empty', () => console.log('not ok 9 - printed'));
        it('adds up #1', () => { throw new Error('wanted 100'); });
        it.skip('later');
      });`,
  });
  const { stdout } = spawnSync(process.execPath, ['--test', '--test-reporter=tap', 'cart.mjs'], { cwd });
  expect(read(stdout)).toMatchObject({
    total: 3,
    skipped: 1,
    failures: [{ class_name: 'cart', name: 'adds up #1', message: 'wanted 100', line: 4 }],
  });
});

test.each([
  'ok  \tshop/cart\t0.1s\nFAIL\tshop/tax\t0.2s',
  'ok 1 file checked\nmake: *** [lint] Error 1\nBuild failed',
  `+ go test -json\n${go(['pass', 'a'])}`,
  '+ npm test\nTAP version 13\nok 1\n1..1\n+ npm run lint',
  '<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.1.0"/>',
])('a log or another file is not taken for a report (%#)', (log) => {
  expect(looksLikeTestReport(Buffer.from(log))).toBe(false);
});
