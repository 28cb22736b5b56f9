/** What a long history of a large suite costs: `npx tsx bench/test-history.ts`. The journal is a map in memory. */

import { hash } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import triage from '../agents/triage/index.ts';
import type { TestResultEvent } from '../schemas/events.ts';
import { seeded } from '../test/support/chaos/random.ts';
import { HistoryStore } from '../test/support/test-history.ts';
import { toolHub } from '../test/support/tool-hub.ts';
import { inColumns } from '../text/wording.ts';

const TESTS = 50_000;
const BUILDS = 2000;
const FLAKY = 200;
const BROKEN = 10;
/** Hashing the whole suite for every build would take minutes, so builds share a list until it gains 50 tests. */
const BUILDS_A_LIST = 100;

const random = seeded(1);
const testAt = (index: number) => ({ class_name: `shop.Unit${index >> 4}Test`, name: `case${index}` });
const range = (length: number) => Array.from({ length }, (_, index) => index);

function resultOf(number: number, failing: number[], pullRequest?: number): TestResultEvent {
  const job = pullRequest ? `PR-${pullRequest}` : 'main';
  const failures = failing.map((index) => ({ ...testAt(index), message: 'expected 1 but was 2' }));
  return {
    type: 'test_result',
    trace_id: '',
    title: '',
    timestamp: new Date().toISOString(),
    source: { component: 'jenkins' },
    project: 'shop',
    from_fork: false,
    refs: {
      commit: hash('sha1', String(number)),
      branch: job,
      build: { job, number },
      pull_request: pullRequest ? { number: pullRequest, target_branch: 'main' } : undefined,
    },
    result: 'failed',
    tests: { total: TESTS, failed: failures.length, skipped: 0, failures, flaky: [] },
  };
}

function withList(result: TestResultEvent, size: number): TestResultEvent {
  const failing = new Set(result.tests?.failures.map(({ name }) => name));
  const outcomes = range(size)
    .map(testAt)
    .map(({ class_name, name }) => {
      const [passed, failed] = failing.has(name) ? [[], [name]] : [[name], []];
      return { class_name, passed, failed, skipped: [] };
    });
  return { ...result, tests: result.tests && { ...result.tests, outcomes } };
}

async function cpuOf(work: () => unknown): Promise<string> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return `${Math.round((user + system) / 1000)} ms of CPU`;
}

const dir = mkdtempSync(join(tmpdir(), 'signalbox-history-'));
const file = join(dir, 'index.db');
const store = new HistoryStore(file);
let size = TESTS;
store.add(withList(resultOf(0, []), size));
await store.readAll();

let shared: unknown;
for (let number = 1; number < BUILDS; number++) {
  const failing = range(BROKEN + FLAKY).filter((index) => index < BROKEN || random.chance(0.03));
  const result = resultOf(number, failing, number % 2 === 0 ? number : undefined);
  if (number % BUILDS_A_LIST === 1) {
    size += 50;
    shared = store.pack(withList(resultOf(number, []), size)).outcomes;
  }
  Object.assign(store.records.get(store.add(result).trace_id)?.[0], { outcomes: shared });
  await store.readAll();
}

const rows: string[][] = [];
const verdictOn = (event: TestResultEvent) =>
  triage.run(event, toolHub({ test_history: ({ base }) => store.history.about(event, base) }));
// The first run loads the agent's code.
await verdictOn(store.add(resultOf(BUILDS, [TESTS - 1], BUILDS)));
for (const failures of [1, 20, 200]) {
  const result = withList(
    resultOf(
      BUILDS + failures,
      range(failures).map((index) => index + 5),
      BUILDS + failures,
    ),
    size,
  );
  let event = result;
  const intake = await cpuOf(() => {
    event = store.add(result);
  });
  const record = JSON.stringify(store.records.get(event.trace_id)?.[0].outcomes);
  rows.push([
    `${failures} failed`,
    `intake ${intake}`,
    `verdict ${await cpuOf(() => verdictOn(event))}`,
    `record ${record.length} bytes`,
  ]);
}
store.index.close();
const bytes = statSync(file).size + (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0);
console.log(inColumns(rows).join('\n'));
console.log(`The index, with its log: ${Math.round(bytes / BUILDS)} bytes a build`);
rmSync(dir, { recursive: true });
