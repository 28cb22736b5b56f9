import { expect, it } from 'vitest';
import { checkFile, NO_RULES } from '../index.ts';

/** As when a diff comes with no repository. */
const check = (path: string, text: string) =>
  checkFile({ path, added: [{ line: 1, text }] }, NO_RULES).findings;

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

const checkWhole = (path: string, text: string) => checkFile({ path, text }, NO_RULES).findings;

it.each([
  ['a.spec.js', 'it.only.each([1])("é😀", f);', 'focused-test', 'it.each([1])("é😀", f);'],
  ['a.js', 'if (a) debugger;', 'debugger', undefined],
  ['a.py', 'import pdb; pdb.set_trace()  # here', 'debugger', undefined],
  [
    'a.js',
    'f("é😀", { "rejectUnauthorized": false });',
    'tls-unverified',
    'f("é😀", { "rejectUnauthorized": true });',
  ],
  ['a.py', 'requests.get(\n    url,\n    verify=False,\n)', 'tls-unverified', '    verify=True,'],
  [
    'a.go',
    'package a\nvar c = tls.Config{InsecureSkipVerify: true}\n',
    'tls-unverified',
    'var c = tls.Config{InsecureSkipVerify: false}',
  ],
  ['a.py', 'x = yaml.load(open(p), Loader=yaml.Loader)', 'unsafe-yaml', 'x = yaml.safe_load(open(p))'],
  ['A.java', 'class A { boolean b = "paid" == state; }', 'string-identity', undefined],
  ['A.java', 'class A { boolean b = c != Double.NaN; }', 'nan-comparison', undefined],
  ['a.ts', 'if (NaN === total) f();', 'nan-comparison', undefined],
  [
    'A.vue',
    '<script>f({ rejectUnauthorized: false })</script>',
    'tls-unverified',
    '<script>f({ rejectUnauthorized: true })</script>',
  ],
  [
    'a.js',
    `${'<'.repeat(7)} HEAD\na(\n=======\nb(\n${'>'.repeat(7)} other\n);`,
    'conflict-marker',
    undefined,
  ],
])('on the tree of %s, finds %j', (path, text, rule, fixed) => {
  expect(checkWhole(path, text).map((each) => [each.rule, each.suggestion?.content])).toEqual([
    [rule, fixed],
  ]);
});

it.each([
  ['a.js', 'const help = `\ndebugger;\nit.only(a === NaN)\n`;'],
  ['a.js', '/*\ndebugger;\n*/'],
  ['a.py', '"""\nbreakpoint()\nrequests.get(a, verify=False)\n"""'],
  ['a.py', 'requests.get(a, headers=token(verify=False))'],
])('on the tree of %s, lets %j pass', (path, text) => {
  expect(checkWhole(path, text)).toEqual([]);
});
