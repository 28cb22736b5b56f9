import { z } from 'zod';
import { FlakyTests } from '../../schemas/api/console.ts';
import { Name } from '../../schemas/names.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { isFromStranger } from '../limits/strangers.ts';
import { projectsFor } from '../traces/summary.ts';
import { TestHistory } from './history.ts';
import { uploadReader } from './old-uploads.ts';

const READ_EVERY_MS = 1000;

/** Wires the history to agents and to the console. */
export function testHistory(core: Core): Feature {
  const { index, journal, keyring, toolbox, chores } = core;
  const history = new TestHistory({
    index,
    journal,
    keyring,
    readUpload: uploadReader(() => core.site),
    isFromStranger: (event) => isFromStranger(core, event, core.site.project(event.project)),
  });
  toolbox.add({ test_history: ({ base }, { event }) => history.about(event, base) });

  const flakyTests = operation({
    method: 'GET',
    path: '/flaky-tests',
    summary: 'Rank the tests that were flaky in the last 30 days',
    permission: 'view',
    input: z.object({ project: Name.optional() }),
    output: FlakyTests,
    run: ({ project }, principal) =>
      history.flakiest(projectsFor(core, principal, project) ?? index.traces.projects()),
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
