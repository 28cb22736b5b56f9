import { z } from 'zod';
import { FlakyTests } from '../../../schemas/api/console.ts';
import { TestRuns } from '../../../schemas/api/test-runs.ts';
import { NotFound } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';
import { projectsFor } from '../../audit/traces/summary.ts';
import type { Chores } from '../../basics/chores.ts';
import { uploadReader } from '../../pipeline/runs/tools/old-uploads.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import { sees } from '../../policy/access/principal.ts';
import { isFromStranger } from '../../policy/limits/strangers.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { TestHistory } from '../../store/test-history/history.ts';
import { runsOfTest } from '../../store/test-history/test-runs.ts';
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

  const testRuns = operation({
    method: 'GET',
    path: '/test-runs',
    summary: "List what one test did in its project's recent builds, newest first",
    permission: 'view',
    input: z.object({
      project: Name.optional().describe('Left out for builds of no project'),
      class_name: z.string().default(''),
      name: z.string().default(''),
      only: z.literal('failures').optional().describe('With those that a retry mended'),
      limit: z.coerce.number().int().min(1).max(1000).default(100),
    }),
    output: TestRuns,
    async run({ project: asked, only, limit, ...test }, principal) {
      const project = parts.setup.project(asked);
      const name = project?.name ?? asked;
      if (!sees(principal, name))
        throw new NotFound(asked ? `there is no project "${asked}"` : 'name the project');
      const selection = { onlyFailures: only !== undefined, limit };
      const runs = await runsOfTest(parts.journal, await history.ledgerOf(name), test, selection);
      return { ...runs, has_gate: project?.gate !== undefined };
    },
  });

  // Every hub reads results as they come, so that its intake knows the last list of tests.
  const closing = new AbortController();
  async function run() {
    while (!closing.signal.aborted && (await history.readSome()));
  }
  const reading = chores.repeat({ name: 'read test results', everyMs: READ_EVERY_MS, run }, closing.signal);
  return {
    operations: [flakyTests, testRuns],
    close() {
      closing.abort();
      return reading;
    },
  };
}
