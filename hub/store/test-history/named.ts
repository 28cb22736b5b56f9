/** The index holds no test's name, so names come from the traces in which the tests failed. */

import { BadInput, NotFound } from '../../../schemas/errors.ts';
import type { TestResultEvent } from '../../../schemas/events.ts';
import type { TestCase, TestName } from '../../../schemas/test-report.ts';
import type { FailureRow } from '../index/test-results.ts';
import type { Journal } from '../journal/journal.ts';
import type { Ledger } from './ledger.ts';
import { readResult } from './reader.ts';

const SEARCHED_RESULTS = 3000;
const LISTED = 5;

export interface NamedFailure {
  /** The test's hash. */
  id: string;
  test: TestCase;
  event: TestResultEvent;
}

type Records = Pick<Journal, 'read'>;

async function failuresOfResult(journal: Records, ledger: Ledger, sequence: number): Promise<NamedFailure[]> {
  const part = ledger.buildsWith([sequence])[0]?.parts.find((each) => each.sequence === sequence);
  const event = part && (await readResult(journal, part.trace))?.event;
  if (!event?.tests) return [];
  return [...event.tests.failures, ...event.tests.flaky].map((test) => ({
    id: ledger.hashes.test(test),
    test,
    event,
  }));
}

export async function nameFailure(
  journal: Records,
  ledger: Ledger,
  { sequence, test }: FailureRow,
): Promise<NamedFailure | undefined> {
  return (await failuresOfResult(journal, ledger, sequence)).find(({ id }) => id === test);
}

const fullName = ({ class_name, name }: TestName) => `${class_name}.${name}`;
const normal = (name: string) => name.replace(/ › |::|[#/]/g, '.').replace(/\s+/g, ' ');

/** The test that a person means, who may have left out its package or its class. */
export function theOneNamed<Test extends TestName>(wanted: string, tests: Test[], place: string): Test {
  const exact = tests.filter((test) => fullName(test) === wanted);
  const found =
    exact.length > 0
      ? exact
      : tests.filter((test) => `.${normal(fullName(test))}`.endsWith(`.${normal(wanted)}`));
  const [only, another] = found;
  if (!only) throw new NotFound(`no test named "${wanted}" ${place}`);
  if (!another) return only;
  const names = found.slice(0, LISTED).map((test) => `"${fullName(test)}"`);
  throw new BadInput(`${found.length} tests are named "${wanted}"; give one in full: ${names.join(', ')}`);
}

export async function findFailedTest(
  journal: Records,
  ledger: Ledger,
  wanted: string,
): Promise<NamedFailure> {
  const rows = ledger.table
    .failuresIn(ledger.newestResults(SEARCHED_RESULTS))
    .sort((a, b) => a.sequence - b.sequence);
  const known = new Map<string, NamedFailure>();
  for (const sequence of new Set(new Map(rows.map((row) => [row.test, row.sequence])).values()))
    for (const failure of await failuresOfResult(journal, ledger, sequence)) known.set(failure.id, failure);
  const tests = [...known.values()].map((failure) => ({ ...failure.test, failure }));
  return theOneNamed(wanted, tests, "has failed in the project's recent builds").failure;
}
