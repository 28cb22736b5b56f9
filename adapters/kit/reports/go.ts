import { BadInput } from '../../../schemas/errors.ts';
import { DEEPEST_NESTING } from '../payload/json.ts';
import { brokenSuite, type Facts, isRed, type Reading, type Run, withRetriesJoined } from './runs.ts';
import type { Outcome } from './tally.ts';
import { type Fields, fields, text } from './values.ts';

export const GO_EVENT =
  /^\{\s*"(?:Time|ImportPath|Action|Package)"\s*:(?=.*"(?:run|start|pass|fail|skip|(?:build-)?output)")/;
const ENDINGS = new Map<unknown, Outcome>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
/** What `go test` prints around the tests' own words. */
const FRAMING =
  /^\s*(?:=== [A-Z]+ |--- [A-Z]+: |(?:FAIL|PASS)$|(?:FAIL|ok +)\t|# \S+(?: \[\S+\])?$|exit status \d+$|$)/;
const CRASH = /^(?:panic|fatal error): |^WARNING: DATA RACE/;
const LOGGED = /^\s*[\w./-]+\.go:\d+: /;

interface Test {
  output: string;
  outcome?: Outcome;
  isPaused?: boolean;
}

/** One run of a package's test binary. The test without a name is the package itself. */
type Tests = Map<string, Test>;

function factsOf(output: string): Facts {
  const lines = output.split('\n').filter((line) => !FRAMING.test(line));
  // `t.Log` and `t.Error` print alike, and a failure tends to come last.
  const logged = lines.findLastIndex((line) => LOGGED.test(line));
  const message =
    lines.find((line) => CRASH.test(line)) ?? lines.slice(Math.max(0, logged), logged + 10).join('\n');
  return {
    message: message.replace(/\n\s{1,20}Error Trace:.{0,2000}?\n\s{1,20}Error:\s+/s, ''),
    details: lines.join('\n'),
  };
}

const parentsOf = (name: string): string[] =>
  [...name.matchAll(/\//g)].slice(0, DEEPEST_NESTING).map(({ index }) => name.slice(0, index));

/** A panic or a timeout leaves tests unfinished, and a benchmark never says that it has finished. */
function outcomeOf(test: Test, ofPackage: Outcome | undefined): Outcome {
  if (test.outcome) return test.outcome;
  if (ofPackage === 'passed') return 'passed';
  return test.isPaused || !ofPackage ? 'skipped' : 'failed';
}

function runsOf(class_name: string, tests: Tests): Run[] {
  const own = tests.get('');
  const all = [...tests].flatMap(([name, test]) =>
    name ? { name, outcome: outcomeOf(test, own?.outcome) } : [],
  );
  const explained = new Set(
    all.flatMap(({ name, outcome }) => (outcome === 'failed' ? parentsOf(name) : [])),
  );
  // A subtest's panic is printed under its parent.
  const outputOf = (name: string) =>
    [name, ...parentsOf(name), '']
      .map((each) => tests.get(each)?.output ?? '')
      .filter((output, index) => index === 0 || output.split('\n').some((line) => CRASH.test(line)))
      .join('');
  const runs = all
    .filter(({ name }) => !explained.has(name))
    .map((test): Run => ({ ...test, class_name, facts: () => factsOf(outputOf(test.name)) }));

  if (own?.outcome === 'failed' && !runs.some(isRed))
    runs.push(brokenSuite(class_name, () => factsOf(own.output)));
  if (!own?.outcome && (own || [...tests.values()].some(({ outcome }) => !outcome)))
    runs.push(brokenSuite(class_name, () => ({ message: "The report ends before the package's tests do" })));
  return runs;
}

function eventIn(line: string, number: number): Fields {
  try {
    return fields(JSON.parse(line));
  } catch {
    throw new BadInput(`the output of go test is cut short or broken at line ${number}`);
  }
}

class GoReader {
  readonly #runs: Run[] = [];
  readonly #running = new Map<string, Tests>();
  /** What the compiler said, by package. */
  readonly #builds = new Map<string | undefined, string>();
  #building = '';

  /** Before Go 1.24, the compiler's errors come as plain text. */
  addText(line: string): void {
    const [, unbuilt] = /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(line) ?? [];
    if (unbuilt) this.add({ Action: 'fail', Package: unbuilt });
    else if (line.startsWith('# ')) this.#building = line.split(' ')[1] ?? '';
    else if (this.#building) this.add({ ImportPath: this.#building, Output: `${line}\n` });
  }

  add({ Action, Package, Test, Output, ImportPath, FailedBuild }: Fields): void {
    const output = text(Output) ?? '';
    if (typeof ImportPath === 'string') {
      this.#builds.set(ImportPath, (this.#builds.get(ImportPath) ?? '') + output);
      return;
    }
    const [path = '', name = ''] = [text(Package), text(Test)];
    const tests: Tests = this.#running.get(path) ?? new Map();
    const test = tests.get(name) ?? { output: '' };
    this.#running.set(path, tests.set(name, test));
    test.output += output;
    if (Action === 'pause' || Action === 'cont') test.isPaused = Action === 'pause';
    // With -count, one failure in any round fails the test.
    if (test.outcome !== 'failed')
      test.outcome = Action === 'run' ? undefined : (ENDINGS.get(Action) ?? test.outcome);
    if (name || !test.outcome) return;
    test.output = (this.#builds.get(text(FailedBuild) ?? path) ?? '') + test.output;
    this.#end(path, tests);
  }

  finish(): Run[] {
    for (const [path, tests] of this.#running) this.#end(path, tests);
    return this.#runs;
  }

  #end(path: string, tests: Tests): void {
    for (const run of runsOf(path, tests)) this.#runs.push(run);
    this.#running.delete(path);
  }
}

/** `go test -json`. A package that is run again, as by gotestsum, retries its failed tests. */
export function readGoTest(output: string, reading: Reading): Run[] {
  const reader = new GoReader();
  for (const [index, line] of output.split(/\r?\n/).entries()) {
    if (line.startsWith('{')) reader.add(eventIn(line, index + 1));
    else reader.addText(line);
  }
  return withRetriesJoined(reader.finish(), reading);
}
