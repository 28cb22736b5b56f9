import type { TestCase, TestReport } from '../../../schemas/test-report.ts';
import { type CommandRun, MOST_SELECTED_TESTS, type TestName } from '../../../schemas/tools/changes.ts';

/** Reports list a suite that could not be built or loaded under this name. */
const SUITE = '<init>';

export const isSuite = ({ name }: TestName): boolean => name === SUITE;

const keyOf = ({ class_name, name }: TestName): string => `${class_name}\0${name}`;

/** Tells whether a test is one of these. */
export function among(tests: TestName[]): (test: TestName) => boolean {
  const keys = new Set(tests.map(keyOf));
  return (test) => keys.has(keyOf(test));
}

export function without(tests: TestName[], others: TestName[]): TestName[] {
  const isOther = among(others);
  return tests.filter((test) => !isOther(test));
}

const listed = (report: TestReport | undefined, outcome: 'passed' | 'failed'): TestName[] =>
  (report?.outcomes ?? []).flatMap(({ class_name, [outcome]: names }) =>
    names.map((name) => ({ class_name, name })),
  );

/** pytest and node:test report a file that does not load as a test, which is gone once it loads. */
const isUnloaded = ({ name, message }: TestCase) =>
  message === 'collection failure' || /^\S+\.[cm]?[jt]s$/.test(name);

export function failedIn(report: TestReport | undefined): TestName[] {
  const failures = report?.failures ?? [];
  const isFile = among(failures.filter(isUnloaded));
  const all = [...failures, ...listed(report, 'failed')].map(({ class_name, name }) =>
    isFile({ class_name, name }) ? { class_name: name, name: SUITE } : { class_name, name },
  );
  return [...new Map(all.map((test) => [keyOf(test), test])).values()];
}

export const passedIn = (report: TestReport | undefined): TestName[] =>
  without(listed(report, 'passed'), failedIn(report));

/** Those of the tests that a run shows to pass. One that did not run did not pass. */
export function passing(tests: TestName[], { tests: report }: CommandRun): TestName[] {
  const passed = passedIn(report);
  const hasPassed = among(passed);
  return without(tests, failedIn(report)).filter((test) =>
    isSuite(test) ? passed.length > 0 : hasPassed(test),
  );
}

/** Those of the sandbox's tests that a build's report means. Build servers often change the name of the class. */
export function sameAs(reported: TestName[], tests: TestName[]): TestName[] {
  const exact = tests.filter(among(reported));
  const names = new Set(without(reported, exact).map(({ name }) => name));
  return [...exact, ...without(tests, exact).filter(({ name }) => names.has(name))];
}

/** The `only` of a run for these tests. It is empty, which runs all, if they cannot be picked by name. */
export const selectionOf = (tests: TestName[]): TestName[] =>
  tests.length > MOST_SELECTED_TESTS || tests.some(isSuite) ? [] : tests;
