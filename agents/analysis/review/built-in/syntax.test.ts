import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkFile, NO_RULES } from '../index.ts';

const check = (path: string, text: string, added?: number[]) => checkFile({ path, text, added }, NO_RULES);

const BROKEN: [path: string, text: string, line: number][] = [
  ['a.py', 'def a(b:\n    return b\n', 1],
  ['a.py', 'def a(b)\n    return b\n', 1],
  ['a.py', 'if a = 1:\n    b()\n', 1],
  ['a.py', 'a = 1\nb = "text\nc = 2\n', 2],
  ['a.py', 'def a():\n    b()\n      c()\n', 3],
  ['a.py', 'def a():\nreturn 1\n', 2],
  ['a.py', 'a = 1\nb = a +\n', 2],
  ['a.go', 'package a\n\nfunc a() {\n\tif b {\n\t\tc()\n}\n\nfunc d() {\n}\n', 4],
  ['a.go', 'package a\n\nfunc a() {\n\tb(1, 2\n}\n', 5],
  ['A.java', 'class A {\n  void a() {\n    int b = 1\n    c(b);\n  }\n}\n', 3],
  ['A.java', 'class A {\n  int b = ;\n}\n', 2],
  ['A.java', 'class A {\n  String b = "a" c;\n}\n', 2],
  ['A.java', 'class A {\n}\n}\n', 3],
  ['a.js', 'function a() {\n  return b(1;\n}\n', 2],
  ['a.js', 'const a = {\n  b: 1\n  c: 2,\n};\n', 3],
  ['a.js', 'if (a > 1 {\n  b();\n}\n', 1],
  ['a.js', 'function a( {\n  return 1;\n}\n', 1],
  ['a.ts', 'const a: number = ;\n', 1],
  ['a.ts', 'export function a() {\n  if (b) {\n    c();\n}\n', 2],
  ['a.tsx', 'const a = <p><b>c</p>;\n', 1],
  ['A.vue', '<template><p/></template>\n<script>\nconst a = (1;\n</script>\n', 3],
];

it.each(BROKEN)('finds the error in %s: %j', (path, text, line) => {
  expect(check(path, text).findings).toMatchObject([{ rule: 'syntax-error', severity: 'error', line }]);
});

it.each([
  ['a.py', 'type A[T = int] = list[T]\nlazy import json\nb = f"{a["x"]:>{w}} {{" + t"{a}"\n'],
  ['a.py', 'try:\n    pass\nexcept A, B:\n    print "old"\nx = 1 + \\\n  2\nif (a and\n  b): pass\n'],
  ['a.py', 'class {{ cookiecutter.name }}:\n{% if a %}\n    b = (\n{% endif %}\n'],
  ['a.py', '%matplotlib inline\n!pip install "a\n'],
  ['a.go', 'package a\n\nvar (b int)\nvar c = new(1 + 2)\nfunc (s S) Map[T any](f func() T) {}\n'],
  ['A.java', "import module java.base;\n\nvalue class A { String! b; }\nvoid main() { char c = '\"'; }\n"],
  ['A.java', '#set($a = "(")\npackage ${package};\nclass A {\n'],
  ['a.js', 'function a(b: ?string, c: {| d: number |}): %checks { return (b: any); }\n'],
  ['a.js', '// @flow\ncomponent A(b: string) { return match (b) { 1 => 2, }; }\n'],
  ['a.js', 'const a = b |> c(%);\nconst d = #{ e: 1 };\n'],
  ['a.js', 'const a = <%= JSON.stringify(b) %>;\n'],
  ['a.js', 'window.port = ${PORT};\n'],
  ['a.ts', 'import defer * as a from "a";\nexport type * from "b";\nclass C<in out T> { accessor d = 1 }\n'],
  ['a.ts', 'export unheardof class A {}\n'],
  ['a.tsx', 'const a = <a href="?b&c">d & e</a>;\n'],
  ['test/fixtures/a.js', 'function ( {\n'],
  ['A.vue', '<script lang="coffee">\na = (b) ->\n</script>\n'],
])('does not call this an error in %s: %j', (path, text) => {
  expect(check(path, text).findings).toEqual([]);
});

it('says that a file could not be read, when it is unsure', () => {
  expect(check('a.js', 'const a = <%= b %>;\n').unchecked).toMatch(/could not be read/);
  expect(check('a.js', 'const a = ``;\n').unchecked).toBeUndefined();
  expect(check('a.go', 'package a\nvar b, c, d = ``, new(1 + 2), new([]int)\n').unchecked).toBeUndefined();
});

it('does not blame a change for an error that was there', () => {
  expect(check('a.py', 'a = 1\nb = 2\nc = (\n', [1])).toMatchObject({
    findings: [],
    unchecked: expect.stringContaining('line 3 has a syntax error'),
  });
});

it('blames the added block whose brace is missing, far from the end of the file', () => {
  const text = 'function a() {\n  if (b) {\n    c();\n  d();\n}\n\nfunction e() {\n}\n';
  expect(check('a.js', text, [2, 3]).findings).toMatchObject([{ rule: 'syntax-error', line: 2 }]);
});

it('reports only on added lines, and never throws, however a file is cut up', () => {
  const pieces = BROKEN.flatMap(([, text]) => text.split(/(?<=[ (])/)).concat(
    'eval(req.body.a)',
    'q.execute(q)',
    'f"{',
  );
  const paths = fc.constantFrom('a.py', 'a.go', 'A.java', 'a.js', 'a.tsx', 'A.vue');
  fc.assert(
    fc.property(paths, fc.array(fc.constantFrom(...pieces), { maxLength: 30 }), (path, parts) => {
      for (const { line } of check(path, parts.join(''), [1, 3]).findings) expect([1, 3]).toContain(line);
    }),
    { seed: 17, numRuns: 300 },
  );
});
