import { brokenSuite, type Facts, type Run } from './runs.ts';
import { fileName, splitName, statuses, withoutClass } from './values.ts';
import { attribute, type Branch, childrenOf, findAll, readTree, textIn } from './xml-tree.ts';

const ELEMENTS = {
  structural: ['assemblies', 'assembly', 'test', 'error', 'failure'],
  textual: ['message', 'stack-trace', 'output', 'reason'],
};

const outcomeOf = statuses({ passed: ['pass'], failed: ['fail'], skipped: ['skip', 'notrun'] });

function factsOf(test: Branch): Facts {
  const [failure] = childrenOf(test, 'failure');
  return {
    file: attribute(test, 'source-file'),
    message: textIn(failure, 'message') ?? attribute(failure, 'exception-type'),
    details: textIn(failure, 'stack-trace'),
    output: textIn(test, 'output'),
  };
}

function runOf(test: Branch): Run {
  const [name = '', class_name] = [attribute(test, 'name'), attribute(test, 'type')];
  return {
    ...(class_name ? { class_name, name: withoutClass(name, class_name) } : splitName(name)),
    outcome: outcomeOf(attribute(test, 'result')),
    facts: () => factsOf(test),
  };
}

/** xUnit.net's own XML. An `<error>` is a failure outside the tests, such as a fixture's clean-up. */
export const readXunit = (xml: string): Run[] =>
  findAll(readTree(xml, ELEMENTS), 'assembly').flatMap((assembly) => [
    ...childrenOf(assembly, 'test').map(runOf),
    ...childrenOf(assembly, 'error').map((error) =>
      brokenSuite(attribute(error, 'name') ?? fileName(attribute(assembly, 'name')), () => factsOf(error)),
    ),
  ]);
