import { BadInput } from '../../../schemas/errors.ts';
import { counted } from '../../../text/wording.ts';
import { brokenSuite, type Facts, isRed, type Reading, type Run, withRetriesJoined } from './runs.ts';
import type { Outcome } from './tally.ts';
import { type Element, scanXml, type XmlReader } from './xml.ts';
import { attribute, textOf } from './xml-tree.ts';

const MOST_OF_A_PART = 1000;
/** Of each outcome. Far fewer are listed, and each keeps its elements in memory. */
const MOST_DESCRIBED = 5000;

/** Where an element inside a suite or a case is kept. */
const PARTS = new Map<string, Part>([
  ['failure', 'failures'],
  ['error', 'failures'],
  ['skipped', 'skips'],
  ['flakyFailure', 'retries'],
  ['flakyError', 'retries'],
  ['rerunFailure', 'retries'],
  ['rerunError', 'retries'],
  ['stackTrace', 'traces'],
  ['system-out', 'outputs'],
  ['system-err', 'outputs'],
]);
type Part = 'failures' | 'skips' | 'retries' | 'traces' | 'outputs';

/** GoogleTest and CTest say so in an attribute, with no element. */
const NOT_RUN = /^(?:disabled|notrun|skipped|suppressed|ignored)$/i;
const FAILED = /^(?:fail|failed|failure|error|errored)$/i;
/** These runners never repeat a case for a retry, so two cases of one name are two tests. */
const NEVER_REPEATS =
  /<testsuites [^>]*name="(?:jest|vitest|mocha) tests"|surefire-test-report|by org\.testng/i;

/** A suite or a case that is being read. */
interface Scope extends Partial<Record<Part, { element: Element }[]>> {
  element: Element;
  /** Of a suite: its own cases, and whether anything inside it has failed, be it only once. */
  cases: Run[];
  hasFailure?: boolean;
}

function outcomeOf(test: Scope): Outcome {
  const says = (words: RegExp) =>
    ['status', 'result'].some((name) => words.test(attribute(test, name) ?? ''));
  // node:test lets a to-do test fail.
  if (test.failures && attribute(test.skips?.[0], 'type') !== 'todo') return 'failed';
  if (test.skips || says(NOT_RUN)) return 'skipped';
  if (test.retries) return 'flaky';
  return says(FAILED) ? 'failed' : 'passed';
}

function factsOf(test: Scope, suite: Scope | undefined): Facts {
  const { failures, retries, traces, outputs } = test;
  const problems = failures ?? retries?.slice(0, 1) ?? [];
  const messages = problems.flatMap((each) => attribute(each, 'message') ?? attribute(each, 'type') ?? []);
  const line = attribute(test, 'line') ?? '';
  return {
    file: attribute(test, 'file') ?? attribute(suite, 'file'),
    line: /^\d{1,9}$/.test(line) ? Number(line) : undefined,
    message: [...new Set(messages)].join('\n'),
    details: textOf(failures ?? traces?.slice(0, 1)),
    output: textOf(outputs).trim() || textOf(suite?.outputs),
    failed_attempts: retries && retries.length + (failures ? 1 : 0),
  };
}

function runOf(test: Scope, suite: Scope | undefined): Run {
  const outcome = outcomeOf(test);
  return {
    class_name: attribute(test, 'classname') ?? attribute(suite, 'name') ?? '',
    name: attribute(test, 'name') ?? '',
    outcome,
    facts: outcome === 'passed' ? undefined : () => factsOf(test, suite),
  };
}

/** A failure of the suite itself, or one that it declares and none of its cases shows. */
function ownFailureOf(suite: Scope): Run | undefined {
  const declared = Number(attribute(suite, 'failures') ?? 0) + Number(attribute(suite, 'errors') ?? 0);
  if (!suite.failures && (suite.hasFailure || !(declared > 0))) return undefined;
  return brokenSuite(attribute(suite, 'name') ?? '', () => ({
    ...factsOf(suite, undefined),
    ...(!suite.failures && { message: `The suite declares ${counted(declared, 'failure')}, but lists none` }),
  }));
}

class JunitReader implements XmlReader {
  readonly textual = new Set(['failure', 'error', 'skipped', 'stackTrace', 'system-out', 'system-err']);
  readonly structural = new Set(['testsuites', 'testsuite', 'testcase']);
  readonly runs: Run[] = [];
  readonly #scopes: Scope[] = [];
  readonly #described = new Map<Run['outcome'], number>();
  isJunit = false;

  constructor(private readonly reading: Reading) {}

  open(element: Element): void {
    if (this.structural.has(element.name)) {
      this.isJunit = true;
      this.#scopes.push({ element, cases: [] });
    }
    const scope = this.#scopes.at(-1);
    const part = PARTS.get(element.name);
    if (!scope || !part) return;
    scope[part] ??= [];
    if (scope[part].length < MOST_OF_A_PART) scope[part].push({ element });
  }

  close(name: string): void {
    const scope = this.structural.has(name) && this.#scopes.pop();
    if (!scope) return;
    const parent = this.#scopes.at(-1);
    for (const run of withRetriesJoined(scope.cases, this.reading)) this.runs.push(run);
    const run = name === 'testcase' ? runOf(scope, parent) : ownFailureOf(scope);
    if (run) (parent?.cases ?? this.runs).push(this.#bounded(run));
    if (parent) parent.hasFailure ||= scope.hasFailure || (run && (isRed(run) || run.outcome === 'flaky'));
  }

  #bounded(run: Run): Run {
    const count = (this.#described.get(run.outcome) ?? 0) + 1;
    this.#described.set(run.outcome, count);
    return count > MOST_DESCRIBED && run.facts ? { ...run, facts: undefined } : run;
  }
}

/** Counts `<testcase>` elements, since the counts that a report declares are often wrong. */
export function readJunit(xml: string, { keepRepeats }: Reading): Run[] {
  const reader = new JunitReader({ keepRepeats: keepRepeats || NEVER_REPEATS.test(xml.slice(0, 1000)) });
  if (xml.includes('<test')) scanXml(xml, reader);
  if (reader.isJunit) return reader.runs;
  const root = /<([A-Za-z][\w:.-]{0,60})/.exec(xml)?.[1];
  throw new BadInput(`this is no test report of a known format${root ? `: it begins with <${root}>` : ''}`);
}
