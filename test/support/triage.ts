import triageAgent from '../../agents/triage/index.ts';

import { TestResultEvent } from '../../schemas/events.ts';
import { Report } from '../../schemas/report.ts';

import type { TestRepository } from './git.ts';
import { HistoryStore } from './test-history.ts';
import { repositoryAnswers, toolHub } from './tool-hub.ts';

export const failure = (name: string, message = 'expected 1 but got 2', rest: object = {}) => ({
  class_name: 'shop.CartTest',
  name,
  message,
  ...rest,
});

const USUAL_TESTS = ['total', 'tax', 'other', 'a'];

function outcomesOf({ failures, ran = USUAL_TESTS, skipped = [] }: any) {
  if (ran === 'unlisted' || failures?.length === 0) return undefined;
  const failed = failures?.map(({ name }) => name) ?? [];
  const passed = ran.filter((name) => !failed.includes(name) && !skipped.includes(name));
  return [{ class_name: 'shop.CartTest', passed, failed, skipped }];
}

/**
 * A build of `main`, or of a pull request for it. It has failed if it has `failures`, even none.
 * `ran` names its tests, and `part` makes it an upload.
 */
export function build(number: number, options: any = {}): TestResultEvent {
  const { pr, failures, flaky = [], total = 120, branch = pr ? 'feature' : 'main', base, ...rest } = options;
  const {
    commit = String(number).padStart(40, pr ? 'b' : 'a'),
    job = pr ? `shop/PR-${pr}` : `shop/${branch}`,
  } = rest;
  return TestResultEvent.parse({
    type: 'test_result',
    trace_id: '1'.repeat(32),
    title: 'A build',
    timestamp: '2024-01-01T00:00:00.000Z',
    source: { component: 'jenkins', version: '1' },
    project: 'shop',
    from_fork: false,
    refs: {
      commit,
      branch,
      build: { job, number },
      pull_request: pr && { number: pr, target_branch: 'main', base_commit: base },
    },
    result: failures ? 'failed' : 'passed',
    series: { key: job, order: number, part: options.part },
    tests: {
      total,
      failed: failures?.length ?? 0,
      skipped: options.skipped?.length ?? 0,
      failures: failures ?? [],
      flaky,
      outcomes: outcomesOf(options),
    },
    ...rest,
  });
}

interface World {
  /** Oldest first. */
  history?: TestResultEvent[];
  repository?: TestRepository;
  knownCauses?: object[];
  /** Answers by tool, in place of the usual ones. */
  answers?: Record<string, (args: any) => any>;
}

/** Runs the agent on real repository tools, with the other tools' contracts enforced. */
export async function triage(result: TestResultEvent, world: World = {}) {
  const { history = [], repository, knownCauses = [] } = world;
  const store = new HistoryStore();
  for (const earlier of history) store.add(earlier);
  const event = store.add(result);
  const answers: Record<string, (args: any) => any> = {
    project: () => ({ has_repository: !!repository, services: {}, known_causes: knownCauses }),
    test_history: ({ base }) => store.history.about(event, base),
    ...world.answers,
  };
  const hub = toolHub({
    ...(repository && repositoryAnswers(repository.hub, event.refs.commit)),
    ...answers,
  });
  const call: any = (tool: any, args: any) => {
    if (!triageAgent.needs?.includes(tool)) throw new Error(`${tool} was not declared`);
    return hub.call(tool, args);
  };
  try {
    return Report.parse(await triageAgent.run(event, { ...hub, call }));
  } finally {
    store.index.close();
  }
}
