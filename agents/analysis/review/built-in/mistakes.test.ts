import { expect, it } from 'vitest';
import { mistakesIn } from './mistakes.ts';

const check = (path: string, text: string) => [...mistakesIn({ path, added: [{ line: 1, text }] } as any)];

it.each([
  ['a.c', `${'<'.repeat(7)} HEAD`, 'conflict-marker', undefined],
  ['a.spec.js', '  describe.only("a", () => {', 'focused-test', '  describe("a", () => {'],
  ['a.py', '    import pdb; pdb.set_trace()', 'debugger', undefined],
  ['a.rb', '  binding.pry', 'debugger', undefined],
  [
    'a.py',
    'requests.get("https://a/#b", verify=False)',
    'tls-unverified',
    'requests.get("https://a/#b", verify=True)',
  ],
  ['a.go', '\tInsecureSkipVerify: true,', 'tls-unverified', '\tInsecureSkipVerify: false,'],
  ['a.py', 'db.execute(f"SELECT * FROM a WHERE name = \'{name}\'")', 'sql-injection', undefined],
  ['A.java', 's.executeQuery("select * from a where b=\'" + b + "\'");', 'sql-injection', undefined],
  ['a.ts', 'db.query(`DELETE FROM a WHERE id = ${req.params.id}`)', 'sql-injection', undefined],
  ['a.py', 'x = yaml.load(file, Loader=yaml.Loader)', 'unsafe-yaml', 'x = yaml.safe_load(file)'],
  ['A.java', 'if (order.state() == "paid") {', 'string-identity', undefined],
  ['a.js', 'if (total === NaN) return;', 'nan-comparison', undefined],
  ['a.js', 'if (role !== "user\u202e") {', 'hidden-direction', undefined],
  [
    '.github/workflows/a.yml',
    '  - run: echo "${{ github.event.issue.title }}"',
    'workflow-injection',
    undefined,
  ],
])('in %s, finds %s', (path, text, rule, fixed) => {
  expect(check(path, text).map((each) => [each.rule, each.suggestion?.content])).toEqual([[rule, fixed]]);
});

it.each([
  ['a.md', `${'<'.repeat(7)} HEAD`],
  ['a.js', '// never set rejectUnauthorized: false'],
  ['a.js', 'warn("x === NaN is always false");'],
  ['test/a.js', 'connect({ rejectUnauthorized: false });'],
  ['vendor/a.js', 'debugger;'],
  ['a.py', 'db.execute(f"SELECT * FROM {TABLE} WHERE a = %s", [a])'],
  ['a.go', 'db.Query("SELECT a FROM b WHERE tags = \'{}\'")'],
  ['a.py', 'yaml.load(file, Loader=yaml.SafeLoader)'],
  ['a.py', 'settings = self.yaml.load(file)'],
  ['A.java', 'print("a == " + a + " b == " + b);'],
  ['A.java', ' * true if a == "b"'],
  ['.github/workflows/a.yml', '    TITLE: ${{ github.event.issue.title }}'],
])('in %s, lets %s pass', (path, text) => {
  expect(check(path, text)).toEqual([]);
});
