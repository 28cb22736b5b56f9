import gateAgent from '../../agents/gate/index.ts';
import { describeCommit } from '../../hub/pipeline/gate/commit-builds.ts';
import type { TestResultEvent } from '../../schemas/events.ts';
import { Report } from '../../schemas/report.ts';
import type { TestRepository } from './git.ts';
import { HistoryStore } from './test-history.ts';
import { repositoryAnswers, toolHub } from './tool-hub.ts';

interface World {
  /** Oldest first. The gate has judged none of these. */
  history?: TestResultEvent[];
  repository?: TestRepository;
  knownCauses?: object[];
  settings?: object;
  answers?: Record<string, (args: any) => any>;
}

/** Runs the agent on each result in turn, over the real history. Gives "state: title" for each. */
export async function gate(results: TestResultEvent[], world: World = {}): Promise<string[]> {
  const { history = [], repository, knownCauses = [], settings = {} } = world;
  const store = new HistoryStore();
  for (const earlier of history) store.add(earlier);
  const parts: any = {
    setup: { project: () => ({ gate: settings }) },
    journal: { read: async (trace: string) => store.records.get(trace) ?? [] },
  };
  const reports = new Map<string, Report>();
  for (const result of results) {
    const event = store.add(result);
    const judging = async (trace: string) => ({
      findings: reports.get(trace)?.findings,
      is_awaited: trace === event.trace_id,
    });
    const hub = toolHub({
      ...(repository && repositoryAnswers(repository.hub, event.refs.commit)),
      project: () => ({ has_repository: !!repository, services: {}, known_causes: knownCauses }),
      test_history: ({ base }) => store.history.about(event, base),
      commit_builds: async ({ base }) =>
        describeCommit(parts, event, await store.history.ofCommit(event, base), judging),
      ...world.answers,
    });
    const call: any = (tool: any, args: any) => {
      if (!gateAgent.needs?.includes(tool)) throw new Error(`${tool} was not declared`);
      return hub.call(tool, args);
    };
    reports.set(event.trace_id, Report.parse(await gateAgent.run(event, { ...hub, call })));
  }
  store.index.close();
  return [...reports.values()].map(({ status, title }) => `${status?.state}: ${title}`);
}
