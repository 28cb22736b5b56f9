import { afterRetries, brokenSuite, type Run } from './runs.ts';
import { statuses } from './values.ts';
import { attribute, type Branch, childrenOf, findAll, readTree, textIn } from './xml-tree.ts';

const ELEMENTS = {
  structural: ['testng-results', 'class', 'test-method', 'exception'],
  textual: ['message', 'full-stacktrace', 'short-stacktrace', 'value', 'line'],
};

const outcomeOf = statuses({
  passed: ['pass', 'success_percentage_failure'],
  failed: ['fail'],
  skipped: ['skip'],
});

/** An object's default text ends with its address, which differs in every run. */
const parametersOf = (method: Branch) =>
  textIn(method, 'value')
    ?.replace(/(?<=[\w;])@[\da-f]{5,8}\b/g, '')
    .replaceAll('\n', ', ');

function runOf(method: Branch, class_name: string): Run {
  const [exception] = childrenOf(method, 'exception');
  const parameters = parametersOf(method);
  return {
    class_name,
    name: `${attribute(method, 'name') ?? ''}${parameters ? `(${parameters})` : ''}`,
    outcome: outcomeOf(attribute(method, 'status')),
    facts: () => ({
      message: textIn(exception, 'message') ?? attribute(exception, 'class'),
      details: textIn(exception, 'full-stacktrace') ?? textIn(exception, 'short-stacktrace'),
      output: textIn(method, 'line'),
    }),
  };
}

function runsIn(testClass: Branch): Run[] {
  const class_name = attribute(testClass, 'name') ?? '';
  const runs: Run[] = [];
  const retried = new Map<string, [Run, ...Run[]]>();
  for (const method of childrenOf(testClass, 'test-method')) {
    const run = runOf(method, class_name);
    const earlier = retried.get(run.name);
    if (attribute(method, 'is-config') === 'true') {
      if (run.outcome === 'failed') runs.push(brokenSuite(class_name, () => run.facts?.() ?? {}));
    } else if (attribute(method, 'retried') === 'true') {
      if (earlier) earlier.push(run);
      else retried.set(run.name, [run]);
    } else {
      runs.push(earlier ? afterRetries(earlier, run) : run);
      retried.delete(run.name);
    }
  }
  // An attempt that was retried has failed, although TestNG calls it skipped.
  return [...runs, ...[...retried.values()].map(([run]): Run => ({ ...run, outcome: 'failed' }))];
}

/** `testng-results.xml`. Set-up and tear-down methods are no tests. */
export const readTestNg = (xml: string): Run[] => findAll(readTree(xml, ELEMENTS), 'class').flatMap(runsIn);
