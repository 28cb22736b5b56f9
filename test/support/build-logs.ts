// Console logs as build servers print them. In a tool's output, a line that starts with "!" says why it failed.

export const FAILURES: Record<string, string> = {
  tsc: `!src/cart.ts(14,7): error TS2322: Type 'string' is not assignable to type 'number'.
npm error Lifecycle script \`build\` failed with error:
npm error code 2`,
  eslint: `/work/src/cart.js
!  12:7  error  'total' is assigned a value but never used  no-unused-vars

✖ 1 problem (1 error, 0 warnings)`,
  vitest: ` FAIL  src/cart.test.ts > cart > adds up
!AssertionError: expected 10 to be 30 // Object.is equality
 ❯ src/cart.test.ts:9:22

 Test Files  1 failed | 11 passed (12)`,
  pytest: `=================================== FAILURES ===================================
_________________________________ test_total __________________________________

    def test_total():
!>       assert total([10, 20]) == 30
!E       assert 10 == 30

tests/test_cart.py:7: AssertionError
========================= 1 failed, 80 passed in 2.11s =========================`,
  python: `Traceback (most recent call last):
  File "/work/manage.py", line 4, in <module>
    import shop
!ModuleNotFoundError: No module named 'shop'`,
  go: `--- FAIL: TestTotal (0.00s)
!    cart_test.go:21: total = 10, want 30
FAIL
FAIL\tshop/cart\t0.012s`,
  'go build': `# shop/cart
!cart/cart.go:9:2: undefined: discount`,
  rustc: `!error[E0308]: mismatched types
 --> src/cart.rs:4:5
  |
4 |     "30"
  |     ^^^^ expected \`u32\`, found \`&str\`

error: could not compile \`shop\` (lib) due to 1 previous error`,
  gcc: `!src/cart.c:3:1: error: unknown type name 'item'
    3 | item first;
      | ^~~~
make: *** [Makefile:8: cart.o] Error 1`,
  maven: `[ERROR] Failures: 
![ERROR]   CartTest.addsUp:21 expected: <30> but was: <10>
[INFO] 
[ERROR] Tests run: 40, Failures: 1, Errors: 0, Skipped: 0
[INFO] BUILD FAILURE
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project shop: There are test failures.
[ERROR] -> [Help 1]`,
  kotlin: `> Task :compileKotlin FAILED
!e: file:///work/src/Cart.kt:5:12 Unresolved reference: discount

FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':compileKotlin'.

BUILD FAILED in 9s`,
  dotnet: `  Failed Shop.Tests.CartTests.AddsUp [12 ms]
  Error Message:
!   Assert.Equal() Failure: Values differ
Expected: 30
Actual:   10
  Stack Trace:
     at Shop.Tests.CartTests.AddsUp() in /work/CartTests.cs:line 14`,
  rspec: `Failures:

  1) Cart adds up
!     Failure/Error: expect(cart.total).to eq(30)

       expected: 30
            got: 10
     # ./spec/cart_spec.rb:8:in 'block (2 levels) in <top (required)>'

52 examples, 1 failure`,
  'a script around a compiler': `!src/cart.c:3:1: error: expected ';' before '}' token
Traceback (most recent call last):
  File "/work/build.py", line 2, in <module>
    subprocess.run(["make"], check=True)
subprocess.CalledProcessError: Command '['make']' returned non-zero exit status 2.`,
  'a deep traceback': `Traceback (most recent call last):
${'  File "/work/load.py", line 4, in load\n    return load(part)\n'.repeat(12)}!KeyError: 'price'`,
  'a Gradle check': `> Task :cart:lint FAILED
${'> Task :tax:jar UP-TO-DATE\n'.repeat(20)}
* What went wrong:
Execution failed for task ':cart:lint'.
!> Two imports are in the wrong order

BUILD FAILED in 9s`,
  'a Maven plugin': `[INFO] BUILD FAILURE
![ERROR] Failed to execute goal on project shop: Could not find artifact shop:tax:jar:2 in central -> [Help 1]
[ERROR] [Help 1] http://maven.test/DependencyResolutionException`,
  npm: `npm error code ETARGET
!npm error notarget No matching version found for left-pad@99.
npm error A complete log of this run can be found in: /home/ci/.npm/_logs/debug-0.log`,
  'pip, building a package': `  error: subprocess-exited-with-error
  × Building wheel for tax (pyproject.toml) did not run successfully.
!      tax.c:1:10: fatal error: gmp.h: No such file or directory
      error: command '/usr/bin/gcc' failed with exit code 1
  ERROR: Failed building wheel for tax`,
  "Go's modules": '!go: go.mod requires go >= 1.99 (running go 1.22.1)',
  make: "echo built\nbuilt\n!make: *** No rule to make target 'tax.o', needed by 'all'.  Stop.",
  formatter: 'Received 4096 of 8192 (50.0%), 4.0 MBs/sec\n!would reformat /work/cart.py\nOh no!',
  shell: '!./release.sh: line 4: helm: command not found',
};

const WORDS = 'cart order tax mail user stock price search login audit export invoice'.split(' ');
const some = (count: number, line: (word: string, n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(`${WORDS[n % 12]}-${WORDS[Math.floor(n / 12) % 12]}`, n));

/** An earlier step that passes, although it prints frightening things. */
const SET_UP = [
  ...some(150, (word, n) => `Downloading ${word} ${n}%\rDownloading ${word} 100%`),
  'npm warn deprecated error-stack@1.0.0: no longer supported',
  'warning: spurious network error (2 tries remaining): Connection reset by peer',
  ...some(60, (word) => `  \x1b[32m✓\x1b[0m reports an Error: when ${word} has failed`),
];
const CLEAN_UP = some(45, (word) => ` Container ${word}  Removed`);

const stamped = (stamp: string, lines: string[]) =>
  lines.map((line) => line.replace(/^!?/, (mark) => mark + stamp));

const jenkins = (output: string[]) => [
  'Started by user Ada',
  '[Pipeline] { (Prepare)',
  '+ ./prepare.sh',
  ...SET_UP,
  '[Pipeline] { (Build)',
  '\x1b[8mha:////4Kx+Zm9v=\x1b[0m[Pipeline] sh',
  '+ ./build.sh',
  ...output,
  '[Pipeline] }',
  '[Pipeline] { (Declarative: Post Actions)',
  '+ docker compose down',
  ...CLEAN_UP,
  '[Pipeline] End of Pipeline',
  'ERROR: script returned exit code 1',
  'Finished: FAILURE',
];

export const SERVERS: Record<string, (output: string[]) => string[]> = {
  Jenkins: (output) => stamped('[2024-05-01T10:00:00.123Z] ', jenkins(output)),
  'Jenkins with parallel stages': (output) =>
    jenkins([
      ...output.flatMap((line, n) => [
        ...stamped('[unit] ', [line]),
        `[docs] Rendering page ${WORDS[n % 12]}`,
      ]),
      'Failed in branch unit',
      ...some(80, (word) => `[docs] Rendering page ${word}`),
    ]),
  'GitHub Actions': (output) =>
    stamped('2024-05-01T10:00:00.1234567Z ', [
      '##[group]Run ./prepare.sh',
      '##[endgroup]',
      ...SET_UP,
      '##[group]Run ./build.sh',
      'shell: /usr/bin/bash -e {0}',
      '##[endgroup]',
      ...output,
      '##[error]Process completed with exit code 1.',
      'Post job cleanup.',
      ...some(40, (word) => `[command]/usr/bin/git config --local --unset-all ${word}`),
    ]).map((line) => `${line}\r`),
  GitLab: (output) => [
    'section_start:1714557600:step_script\r\x1b[0K\x1b[36;1mExecuting "step_script" stage of the job script\x1b[0;m',
    '\x1b[32;1m$ ./prepare.sh\x1b[0;m',
    ...SET_UP,
    '\x1b[32;1m$ ./build.sh\x1b[0;m',
    ...output,
    'section_end:1714557700:step_script\r\x1b[0Ksection_start:1714557700:after_script\r\x1b[0K\x1b[36;1mRunning after_script\x1b[0;m',
    '\x1b[32;1m$ docker compose down\x1b[0;m',
    ...CLEAN_UP,
    '\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m',
  ],
};

/** The log, and the numbers of the lines that say why it failed. */
export function buildLog(server: string, output: string) {
  const lines = SERVERS[server]?.(output.split('\n')) ?? [];
  return {
    text: `${lines.map((line) => line.replace(/^!/, '')).join('\n')}\n`,
    causes: lines.flatMap((line, index) => (line.startsWith('!') ? index + 1 : [])),
  };
}
