import { brokenSuite, type Facts, isRed, type Run } from './runs.ts';
import type { Outcome } from './tally.ts';
import { fileName, splitName, statuses } from './values.ts';
import { attribute, type Branch, childrenOf, readTree, textIn } from './xml-tree.ts';

const ELEMENTS = {
  structural: ['test-run', 'test-results', 'test-suite', 'test-case', 'failure', 'reason'],
  textual: ['message', 'stack-trace', 'output'],
};

const FAILED = ['failed', 'failure', 'error', 'notrunnable', 'cancelled'];
const outcomeNamed = statuses({
  passed: ['passed', 'success', 'warning', 'true'],
  failed: [...FAILED, 'false'],
  skipped: ['skipped', 'ignored', 'inconclusive'],
});

/** Before version 2.5 there was no `result`. */
function outcomeOf(test: Branch): Outcome {
  const result = attribute(test, 'result');
  if (result) return outcomeNamed(result);
  if (attribute(test, 'executed')?.toLowerCase() === 'false') return 'skipped';
  return childrenOf(test, 'failure').length > 0
    ? 'failed'
    : outcomeNamed(attribute(test, 'success') ?? 'true');
}

function factsOf(test: Branch): Facts {
  const [problem] = [...childrenOf(test, 'failure'), ...childrenOf(test, 'reason')];
  return {
    message: textIn(problem, 'message'),
    details: textIn(problem, 'stack-trace'),
    output: textIn(test, 'output'),
  };
}

/** NUnit 3 names the class, and NUnit 2 puts it in the name. */
function runOf(test: Branch): Run {
  const name = attribute(test, 'name') ?? '';
  const fullName = attribute(test, 'fullname');
  // Unlike `classname`, the full name has the fixture's parameters.
  const class_name = fullName?.endsWith(`.${name}`)
    ? fullName.slice(0, -name.length - 1)
    : attribute(test, 'classname');
  return {
    ...(class_name ? { class_name, name } : splitName(name)),
    outcome: outcomeOf(test),
    facts: () => factsOf(test),
  };
}

function runsIn(suite: Branch): Run[] {
  const runs = childrenOf(suite, 'test-run', 'test-results', 'test-suite', 'test-case').flatMap((child) =>
    child.element.name === 'test-case' ? runOf(child) : runsIn(child),
  );
  const hasFailed = FAILED.includes(attribute(suite, 'result')?.toLowerCase() ?? '');
  if (!hasFailed || (runs.some(isRed) && attribute(suite, 'site') !== 'TearDown')) return runs;
  return [
    ...runs,
    brokenSuite(fileName(attribute(suite, 'fullname') ?? attribute(suite, 'name')), () => factsOf(suite)),
  ];
}

export const readNunit = (xml: string): Run[] => runsIn(readTree(xml, ELEMENTS));
