import { brokenSuite, isRed, type Run } from './runs.ts';
import { splitName, statuses, withoutClass } from './values.ts';
import { attribute, type Branch, childrenOf, findAll, readTree, textIn } from './xml-tree.ts';

const ELEMENTS = {
  structural: ['TestRun', 'UnitTestResult', 'UnitTest', 'TestMethod', 'ResultSummary', 'RunInfo'],
  textual: ['Message', 'StackTrace', 'StdOut', 'StdErr', 'Text'],
};

const outcomeOf = statuses({
  passed: ['passed', 'passedbutrunaborted', 'completed', 'warning'],
  failed: ['failed', 'error', 'timeout', 'aborted', 'disconnected'],
  skipped: ['notexecuted', 'notrunnable', 'inconclusive', 'pending', 'inprogress'],
});

/** A test with rows of data holds a result for each, and counts only if none of them explains its failure. */
function runsOf(result: Branch, classes: Map<string | undefined, string | undefined>): Run[] {
  const rows = childrenOf(result, 'UnitTestResult').flatMap((row) => runsOf(row, classes));
  // The attribute is left out when it has its default value.
  const outcome = outcomeOf(attribute(result, 'outcome') ?? 'Error');
  if (rows.length > 0 && (outcome !== 'failed' || rows.some(isRed))) return rows;
  const name = attribute(result, 'testName') ?? '';
  const class_name = classes.get(attribute(result, 'testId'));
  const facts = () => ({
    message: textIn(result, 'Message'),
    details: textIn(result, 'StackTrace'),
    output: textIn(result, 'StdOut', 'StdErr'),
  });
  const names = class_name ? { class_name, name: withoutClass(name, class_name) } : splitName(name);
  return [...rows, { ...names, outcome, facts }];
}

/** A test host that crashed leaves only passed results, and says so in the summary. */
function abortsOf(run: Branch, tests: Run[]): Run[] {
  const [summary] = childrenOf(run, 'ResultSummary');
  const errors = childrenOf(summary, 'RunInfo')
    .filter((info) => attribute(info, 'outcome') === 'Error')
    .flatMap((info) => textIn(info, 'Text') ?? []);
  const outcome = attribute(summary, 'outcome') ?? '';
  const abort = errors.find((error) => /test run was aborted/i.test(error));
  if (!abort && (!/^(?:Failed|Error|Aborted|Timeout)$/.test(outcome) || tests.some(isRed))) return [];
  return [
    brokenSuite('Test run', () => ({ message: abort ?? errors[0] ?? `The run's outcome is ${outcome}` })),
  ];
}

/** Visual Studio's format, as `dotnet test --logger trx` writes it. */
export const readTrx = (xml: string): Run[] =>
  findAll(readTree(xml, ELEMENTS), 'TestRun').flatMap((run) => {
    const classes = new Map(
      childrenOf(run, 'UnitTest').map((test) => [
        attribute(test, 'id'),
        // The assembly and its version may follow.
        attribute(childrenOf(test, 'TestMethod')[0], 'className')?.replace(/, [^,()]+, Version=.*/, ''),
      ]),
    );
    const tests = childrenOf(run, 'UnitTestResult').flatMap((result) => runsOf(result, classes));
    return [...tests, ...abortsOf(run, tests)];
  });
