import { z } from 'zod';
import { FlakyTests } from '../../../schemas/api/console.ts';
import { Name } from '../../../schemas/names.ts';
import { projectsFor } from '../../audit/traces/summary.ts';
import type { Chores } from '../../basics/chores.ts';
import { uploadReader } from '../../pipeline/runs/tools/old-uploads.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import { isFromStranger } from '../../policy/limits/strangers.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { TestHistory } from '../../store/test-history/history.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  toolbox: Toolbox;
}

const READ_EVERY_MS = 1000;

export const openHistory = (parts: Parts): TestHistory =>
  new TestHistory({
    index: parts.index,
    journal: parts.journal,
    keyring: parts.keyring,
    names: parts.setup.names,
    readUpload: uploadReader(() => parts.setup),
    isFromStranger: (event) => isFromStranger(parts, event, parts.setup.project(event.project)),
  });

/** Wires the history to agents and to the console. */
export function testHistory(parts: Parts, history: TestHistory): Feature {
  const { index, toolbox, chores } = parts;
  toolbox.add({ test_history: ({ base }, { event }) => history.about(event, base) });

  const flakyTests = operation({
    method: 'GET',
    path: '/flaky-tests',
    summary: 'Rank the tests that were flaky in the last 30 days',
    permission: 'view',
    input: z.object({ project: Name.optional() }),
    output: FlakyTests,
    run: ({ project }, principal) =>
      history.flakiest(projectsFor(parts, principal, project) ?? index.traces.projects()),
  });

  // Every hub reads results as they come, so that its intake knows the last list of tests.
  const closing = new AbortController();
  async function run() {
    while (!closing.signal.aborted && (await history.readSome()));
  }
  const reading = chores.repeat({ name: 'read test results', everyMs: READ_EVERY_MS, run }, closing.signal);
  return {
    operations: [flakyTests],
    close() {
      closing.abort();
      return reading;
    },
  };
}
