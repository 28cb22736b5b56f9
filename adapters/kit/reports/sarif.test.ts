import { expect, test } from 'vitest';
import { readSarif } from './sarif.ts';

const at = (artifactLocation: object, region?: object) => [
  { physicalLocation: { artifactLocation, region } },
];
const result = (more = {}) => ({
  ruleId: 'A1',
  message: { text: 'Wrong' },
  locations: at({ uri: 'a.py' }, { startLine: 3 }),
  ...more,
});
const log = (run: object) =>
  JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name: 'lint' } }, ...run }] });
const read = (run: object) => readSarif(Buffer.from(log(run)))[0];

test.each([
  [{ uri: 'file:///ci/web%20%C3%BC/a.js' }, '/ci/web ü/a.js'],
  [{ uri: 'file:/ci/a.js' }, '/ci/a.js'],
  [{ uri: 'file:///C:/ci/a.js' }, '/C:/ci/a.js'],
  [{ uri: 'C:\\ci\\a.js' }, '/C:/ci/a.js'],
  [{ uri: './src/100%.js' }, 'src/100%.js'],
  [{ uri: 'a.js', uriBaseId: '%SRCROOT%' }, 'a.js'],
  [{ uri: 'a.js', uriBaseId: 'SRC' }, '/ci/src/a.js'],
  [{ uri: 'a.js', uriBaseId: 'LOOP' }, 'a.js'],
  [{ index: 0 }, '/ci/b.js'],
])('the location %j is %s', (location, file) => {
  const { results } = read({
    originalUriBaseIds: {
      ROOT: { uri: 'file:///ci/' },
      SRC: { uri: 'src/', uriBaseId: 'ROOT' },
      LOOP: { uriBaseId: 'LOOP' },
    },
    artifacts: [{ location: { uri: 'b.js', uriBaseId: 'ROOT' } }],
    results: [result({ locations: at(location) })],
  });
  expect(results).toMatchObject([{ file, line: 1 }]);
});

test('a result without a level or a text takes its rule’s, and else is a warning', () => {
  const rule = {
    id: 'B2',
    defaultConfiguration: { level: 'error' },
    messageStrings: { m: { text: 'Drop [{0}](1)' } },
  };
  const { results } = read({
    tool: { driver: { name: 'lint' }, extensions: [{ name: 'pack', rules: [rule] }] },
    results: [
      result(),
      result({ ruleId: 'B2', level: 'note' }),
      result({ ruleId: 'B2', kind: 'review' }),
      result({
        ruleId: null,
        rule: { index: 0, toolComponent: { index: 0 } },
        message: { id: 'm', arguments: ['x'] },
      }),
    ],
  });
  expect(results.map(({ severity, rule, message }) => `${severity} ${rule} ${message}`)).toEqual([
    'warning A1 Wrong',
    'info B2 Wrong',
    'info B2 Wrong',
    'error B2 Drop x',
  ]);
});

test('what passed, is gone or is suppressed is no result', () => {
  const kept = [{ suppressions: [] }, { suppressions: [{ kind: 'external', status: 'rejected' }] }];
  const dropped = [{ kind: 'pass' }, { baselineState: 'absent' }, { suppressions: [{ kind: 'inSource' }] }];
  expect(read({ results: kept.map(result) }).results).toHaveLength(2);
  expect(read({ results: dropped.map(result) }).results).toEqual([]);
});

test('a linter that failed is told from one that could not read a file, and from a clean one', () => {
  const failed = (locations?: object) => ({
    results: [],
    invocations: [
      { executionSuccessful: false, toolConfigurationNotifications: [{ level: 'error', locations }] },
    ],
  });
  expect(read(failed())).toMatchObject({ has_failed: true });
  expect(read({})).toMatchObject({ has_failed: true });
  expect(read(failed(at({ uri: 'a.js' })))).toMatchObject({ has_failed: false, unread: ['a.js'] });
  expect(read({ results: [] })).toMatchObject({ has_failed: false, unread: [] });
});

test('a log that PowerShell saved reads the same, and other JSON is refused', () => {
  const run = { results: [result()] };
  expect(readSarif(Buffer.from(`\ufeff${log(run)}\r\n`, 'utf16le'))).toEqual([read(run)]);
  for (const text of ['', '[]', '{"version":"1.0.0","runs":[]}', '{"version":"2.1.0","runs":[]}'])
    expect(() => readSarif(Buffer.from(text))).toThrow(/empty|SARIF/);
});

test('long texts that all results share are not read again for each', () => {
  const long = 'a '.repeat(2 ** 20);
  const { results } = read({
    tool: { driver: { name: 'lint', rules: [{ id: long, shortDescription: { text: long } }] } },
    results: Array(2000).fill({ ruleIndex: 0, locations: at({ uri: 'a.py' }) }),
  });
  expect(results).toHaveLength(2000);
  expect(results[0]).toMatchObject({ rule: `${long.slice(0, 99)}…`, message: `${long.slice(0, 399)}…` });
});
