import type { Event } from '../../../schemas/events.ts';
import type { StoredOutcomes } from '../../../schemas/records.ts';
import type { ClassOutcomes } from '../../../schemas/test-report.ts';
import type { Index } from '../index/index.ts';
import type { Keeper, TestResults } from '../index/test-results.ts';
import type { Keyring } from '../keys/keyring.ts';
import { anchorsOf, changesBetween, listOf, STATES, sizeOf } from './entries.ts';
import { Hashes, type ProjectNames } from './hashes.ts';

/** A shorter list is always stored whole. */
const FEW_TESTS = 200;
/** 20 KB, in the journal and again in the index. */
const MOST_CHANGES = 1500;
/** A list that others lean on expires before them, so it is written anew this often. */
const RENEW_MS = 7 * 86_400_000;
const ANCHORS = 16;
const CANDIDATES = 4;

/** The lists that a new one may lean on. */
export interface Shelf {
  table: TestResults;
  keepers: Keeper[];
  time: number;
}

/** Stores a build's list of tests once, and its differences after that. */
export function packOutcomes(
  classes: ClassOutcomes[],
  hashes: Hashes,
  { table, keepers, time }: Shelf,
): StoredOutcomes {
  const whole = listOf(
    classes.flatMap(({ class_name, ...names }) =>
      (['failed', 'passed', 'skipped'] as const).flatMap((state) =>
        names[state].map((name) => hashes.test({ class_name, name }) + STATES[state]),
      ),
    ),
  );
  if (sizeOf(whole) < FEW_TESTS) return { whole };

  const anchors = anchorsOf(whole, ANCHORS);
  const most = Math.min(MOST_CHANGES, sizeOf(whole) / 4);
  for (const like of table.listsLike({
    anchors,
    keepers,
    since: time - RENEW_MS,
    limit: CANDIDATES,
  })) {
    const changes = changesBetween(table.list(like) ?? '', whole, most);
    if (changes !== undefined) return { like, changes };
  }
  return { whole };
}

/** Takes the names of all tests off an event. What is returned beside it goes into the event's record. */
export function packEvent(
  {
    index,
    keyring,
    setup,
  }: { index: Pick<Index, 'tests'>; keyring: Pick<Keyring, 'hash'>; setup: { names: ProjectNames } },
  event: Event,
): { event: Event; outcomes?: StoredOutcomes } {
  if (event.type !== 'test_result' || !event.tests?.outcomes) return { event };
  const { outcomes, ...tests } = event.tests;
  const shelf: Shelf = { table: index.tests, keepers: ['record'], time: Date.now() };
  return {
    event: { ...event, tests },
    outcomes: packOutcomes(outcomes, new Hashes(keyring, setup.names.idOf('projects', event.project)), shelf),
  };
}
