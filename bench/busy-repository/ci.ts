/** Builds the made-up repository's commits in shards, and has the real agent triage each red upload. */

import triage from '../../agents/triage/index.ts';
import type { TestResultEvent } from '../../schemas/events.ts';
import { HistoryStore } from '../../test/support/test-history.ts';
import { toolHub } from '../../test/support/tool-hub.ts';
import type { Break, Commit, Module, Test, World } from './world.ts';

const SHARDS = 3;

export interface Job {
  name: string;
  pullRequest?: number;
  builds: number;
}

export interface Upload {
  /** What really failed each test: a break, or else a flake. */
  causes: (Break | undefined)[];
  verdict: string | undefined;
}

const classOf = ({ module }: Test) => `shop.${module.name}Test`;
const pathsOf = ({ name }: Module) => [
  `src/main/java/shop/${name}.java`,
  `src/test/java/shop/${name}Test.java`,
];

function* lineage(from: Commit | undefined) {
  for (let commit = from; commit; commit = commit.parent) yield commit;
}

export class Ci {
  readonly store = new HistoryStore();
  time = Date.now();

  constructor(
    private readonly world: World,
    private readonly habits: { isAffectedOnly: boolean; declaresParts: boolean },
    private readonly tip: () => Commit,
  ) {}

  /** `changed` is what an affected-only build goes by. Gives the red uploads. Only those of pull requests are triaged. */
  async build(job: Job, commit: Commit, changed: Module[]): Promise<Upload[]> {
    const { world, habits } = this;
    const number = ++job.builds;
    const tests = world.tests.filter((test) => !habits.isAffectedOnly || world.affects(changed, test));
    const first = world.between(0, SHARDS - 1);
    const shards = Array.from({ length: SHARDS }, (_, index) =>
      tests.filter(({ module }) => module.package % SHARDS === (first + index) % SHARDS),
    ).filter(({ length }) => length > 0);

    const uploads: Upload[] = [];
    for (const [part, shard] of shards.entries()) {
      const { causes, report } = this.#run(shard, commit);
      const result: TestResultEvent = {
        type: 'test_result',
        trace_id: '',
        title: '',
        timestamp: new Date(this.time).toISOString(),
        source: { component: 'jenkins' },
        project: 'shop',
        from_fork: false,
        refs: {
          commit: commit.id,
          branch: job.name,
          build: { job: job.name, number },
          pull_request: job.pullRequest ? { number: job.pullRequest, target_branch: 'main' } : undefined,
        },
        series: { key: job.name, order: number, part: String(part) },
        parts: habits.declaresParts ? shards.length : undefined,
        result: causes.length > 0 ? 'failed' : 'passed',
        tests: report,
      };
      const event = this.store.add(result, this.time);
      if (causes.length === 0) continue;
      const answer = job.pullRequest ? await triage.run(event, this.#hub(event)) : undefined;
      uploads.push({ causes, verdict: answer?.verdict });
    }
    return uploads;
  }

  #run(tests: Test[], { breaks }: Commit) {
    const { world } = this;
    const runs = tests.map((test) => {
      const [flake, cause] = [world.flakes.get(test), breaks.find((each) => each.test === test)];
      if (world.chance(0.002)) return { test, state: 'skipped' };
      const symptom =
        cause?.symptom ?? (flake && world.chance(flake.rate) ? world.pick(flake.symptoms) : undefined);
      return { test, cause, said: symptom?.(), state: symptom ? 'failed' : 'passed' };
    });
    const failed = runs.filter(({ state }) => state === 'failed');
    const report = {
      total: runs.length,
      failed: failed.length,
      skipped: runs.filter(({ state }) => state === 'skipped').length,
      failures: failed.map(({ test, said }) => ({ class_name: classOf(test), name: test.name, ...said })),
      flaky: [],
      outcomes: runs.map(({ test, state }) => ({
        class_name: classOf(test),
        passed: [],
        failed: [],
        skipped: [],
        [state]: [test.name],
      })),
    };
    return { causes: failed.map(({ cause }) => cause), report };
  }

  /** The history is the real one. Git's answers are worked out from the made-up commits. */
  #hub(event: TestResultEvent) {
    const { commits, modules, tests, affects } = this.world;
    const built = [...lineage(commits.get(event.refs.commit ?? ''))];
    const reachable = (rev?: string) =>
      new Set(lineage(rev === 'main' ? this.tip() : commits.get(rev ?? '')));
    return toolHub({
      test_history: ({ base }) => this.store.history.about(event, base),
      list_dir: ({ names = [] }) => ({
        paths: modules
          .flatMap(pathsOf)
          .filter((path) => names.some((name) => path.toLowerCase().includes(name.toLowerCase()))),
        truncated: false,
      }),
      // It knows only which packages a test uses, and overlooks one file in ten.
      follow_references: ({ starts: [start] }) => {
        const test = tests.find(({ module }) => pathsOf(module).includes(start?.path ?? ''));
        const used = modules.filter(
          (module) => test && affects([module], test) && !module.name.endsWith('7'),
        );
        return {
          starts: [],
          functions: [],
          files: used.map((module) => ({ path: pathsOf(module)[0] ?? '', weight: 1 })),
        };
      },
      git_merge_base({ base, limit }) {
        const others = reachable(base);
        return {
          commits: built
            .filter((commit) => others.has(commit))
            .slice(0, limit)
            .map(({ id }) => id),
        };
      },
      git_log({ after, limit }) {
        const others = reachable(after);
        const own = built.filter((commit) => !others.has(commit)).slice(0, limit);
        return {
          commits: own.map(({ id, modules }) => {
            const paths =
              modules.length > 0 ? modules.flatMap((each) => pathsOf(each).slice(0, 1)) : ['README.md'];
            const files = paths.map((path) => ({ path, added: 1, removed: 1 }));
            return { commit: id, author: '', time: event.timestamp, subject: '', body: '', files };
          }),
        };
      },
    });
  }
}
