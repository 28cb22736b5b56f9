import { BadInput } from '../../../schemas/errors.ts';
import type { TestCase, TestReport } from '../../../schemas/test-report.ts';
import { keptOutput, type Outcome, Tally, type TestName } from './tally.ts';
import { decodeEntities, decodeText, type Element, scanXml, type XmlReader } from './xml.ts';

const MOST_OF_A_PART = 1000;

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

/** A suite or a case that is being read. */
interface Scope extends Partial<Record<Part, Element[]>> {
  element: Element;
  /** Listed tests that printed nothing themselves. A suite's output comes after its cases. */
  silent?: TestCase[];
}

function attribute(element: Element | undefined, name: string): string | undefined {
  const value = element?.attributes.get(name);
  return value ? decodeEntities(value) : undefined;
}

const textOf = (elements: Element[] = []): string =>
  elements.map(({ content = '' }) => decodeText(content).trim()).join('\n');

function outcomeOf({ failures, skips, retries }: Scope): Outcome {
  if (failures) return 'failed';
  if (skips) return 'skipped';
  return retries ? 'flaky' : 'passed';
}

const nameOf = (element: Element, suite: Scope | undefined): TestName => ({
  class_name: attribute(element, 'classname') ?? attribute(suite?.element, 'name') ?? '',
  name: attribute(element, 'name') ?? '',
});

function describe(
  { element, failures, retries, traces, outputs }: Scope,
  suite: Scope | undefined,
): TestCase {
  const problem = failures?.[0] ?? retries?.[0];
  const line = attribute(element, 'line') ?? '';
  return {
    ...nameOf(element, suite),
    file: attribute(element, 'file') ?? attribute(suite?.element, 'file'),
    line: /^\d{1,9}$/.test(line) ? Number(line) : undefined,
    message: attribute(problem, 'message') ?? attribute(problem, 'type'),
    details: textOf(failures ?? traces?.slice(0, 1)),
    output: textOf(outputs),
    failed_attempts: retries && retries.length + (failures ? 1 : 0),
  };
}

class JunitReader implements XmlReader {
  readonly textual = new Set(['failure', 'error', 'skipped', 'stackTrace', 'system-out', 'system-err']);
  readonly structural = new Set(['testsuites', 'testsuite', 'testcase']);
  readonly tally = new Tally();
  readonly #scopes: Scope[] = [];
  isJunit = false;

  open(element: Element): void {
    if (this.structural.has(element.name)) {
      this.isJunit = true;
      this.#scopes.push({ element });
    }
    const scope = this.#scopes.at(-1);
    const part = PARTS.get(element.name);
    if (!scope || !part) return;
    scope[part] ??= [];
    if (scope[part].length < MOST_OF_A_PART) scope[part].push(element);
  }

  close(name: string): void {
    const scope = this.structural.has(name) && this.#scopes.pop();
    if (!scope) return;
    if (name === 'testcase') this.#closeCase(scope);
    else this.#closeSuite(scope);
  }

  #closeCase(test: Scope): void {
    const suite = this.#scopes.at(-1);
    const listed = this.tally.count(nameOf(test.element, suite), outcomeOf(test), () =>
      describe(test, suite),
    );
    if (!suite || !listed || listed.output) return;
    suite.silent ??= [];
    suite.silent.push(listed);
  }

  #closeSuite(suite: Scope): void {
    // A suite that could not start is no test, but its report must not look green.
    if (suite.failures) this.tally.list('failures', () => ({ ...describe(suite, suite), name: '<init>' }));
    if (!suite.silent) return;
    const output = keptOutput(textOf(suite.outputs));
    for (const test of suite.silent) test.output = output;
  }
}

/** Counts `<testcase>` elements. The counts that a report declares are often wrong, and never used. */
export function readJunit(xml: string): TestReport {
  const reader = new JunitReader();
  if (xml.includes('<test')) scanXml(xml, reader);
  if (reader.isJunit) return reader.tally.report;
  const root = /<([A-Za-z][\w:.-]{0,60})/.exec(xml)?.[1];
  throw new BadInput(
    `this is not JUnit XML: it has no <testsuite>${root ? `, and begins with <${root}>` : ''}`,
  );
}
