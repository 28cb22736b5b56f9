import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const WORDS = 'cart price order invoice stock search login refund coupon parcel review tax'.split(' ');

const wordAt = (n: number) => WORDS[n % WORDS.length];

/** Fifty files to a folder. Each commit stores its folders anew, so huge ones would make history grow with the square. */
export const pathOf = (n: number): string =>
  `src/${wordAt(n)}/part${Math.floor(n / (50 * WORDS.length))}/${wordAt(Math.floor(n / WORDS.length))}${n}.js`;

function sourceOf(n: number, version: number): string {
  const steps = Array.from(
    { length: 40 },
    (_, line) => `  const ${wordAt(n + line)}${line} = input * ${line === version % 40 ? version : line};`,
  );
  return `export function ${wordAt(n)}${n}(input) {\n${steps.join('\n')}\n  return input;\n}\n`;
}

const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
const file = (path: string, text: string) => `M 100644 inline ${path}\n${data(text)}`;

/** A synthetic repository with this many files and commits, the last of which is also pull request 1. */
export function syntheticRepository(size: number) {
  const dir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
  const git = (args: string[], input?: string) =>
    execFileSync('git', args, { cwd: dir, input, encoding: 'utf8' }).trim();
  const now = Math.floor(Date.now() / 1000);

  const commits = Array.from({ length: size }, (_, n) => {
    const changed = n === 0 ? Array.from({ length: size }, (_, each) => each) : [(n * 7919) % size];
    const files = changed.map((each) => file(pathOf(each), sourceOf(each, n))).join('');
    const manifest = n === 0 ? file('package.json', '{ "devDependencies": { "vitest": "4" } }') : '';
    return `commit refs/heads/main\ncommitter Ada <ada@example.com> ${now - (size - n) * 600} +0000\n${data(`Adjust the ${wordAt(n)}`)}${manifest}${files}`;
  });
  git(['init', '--quiet', '--bare', '--initial-branch=main']);
  git(['fast-import', '--quiet'], commits.join(''));
  git(['update-ref', 'refs/pull/1/head', 'main']);
  git(['update-ref', 'refs/heads/main', 'main~3']);
  return {
    dir,
    head: git(['rev-parse', 'refs/pull/1/head']),
    base: git(['rev-parse', 'main']),
    lastChanged: ((size - 1) * 7919) % size,
    /** Pushes a commit on top of `main` for each of these pull requests. Number `n` changes file `n % size`. */
    pushPulls(numbers: number[]): string[] {
      const refOf = (n: number) => `refs/pull/${n}/head`;
      const commitOf = (n: number) =>
        `commit ${refOf(n)}\ncommitter Bo <bo@example.com> ${now} +0000\n${data(`Change ${n}`)}from refs/heads/main^0\n${file(pathOf(n % size), sourceOf(n % size, 40 * n + 9))}`;
      git(['fast-import', '--quiet', '--force'], numbers.map(commitOf).join(''));
      return git(['rev-parse', ...numbers.map(refOf)]).split('\n');
    },
  };
}

/** A JUnit report of this many tests, of which one fails in the given file. */
export function reportOf(tests: number, failingFile: number, failingTest = 'adds up'): string {
  const passes = Array.from(
    { length: tests - 1 },
    (_, n) => `<testcase classname="${pathOf(n)}" name="handles case ${n}" time="0.01"/>`,
  );
  const trace = `AssertionError: expected 1 to be 2\n    at check (/build/${pathOf(failingFile)}:12:9)`;
  return `<testsuite>${passes.join('\n')}<testcase classname="checks" name="${failingTest}"><failure message="expected 1 to be 2">${trace}</failure></testcase></testsuite>`;
}
