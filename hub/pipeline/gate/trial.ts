import type { GateTrial } from '../../../schemas/api/gate.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Report } from '../../../schemas/report.ts';
import { parseArguments } from '../../../schemas/tools/contract.ts';
import { tools } from '../../../schemas/tools/index.ts';
import { gateAgents } from '../../policy/routing/routes.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Build } from '../../store/test-history/build.ts';
import { hindsight } from '../../store/test-history/hindsight.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { readResult } from '../../store/test-history/reader.ts';
import type { Agents } from '../agents/agents.ts';
import type { Toolbox } from '../runs/tools/toolbox.ts';
import { describeCommit } from './commit-builds.ts';
import { buildOfTrace, judgedIn } from './decisions.ts';

interface Parts {
  setup: Setup;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
}

const MOST_RESULTS = 20_000;
const MOST_BUILDS = 500;

/** Runs the gate's agent on past builds, each with the history as it stood when that build came. It changes nothing. */
export class Trial {
  readonly #reports = new Map<string, Report>();

  constructor(
    private readonly parts: Parts,
    private readonly history: TestHistory,
    private readonly project: Project,
    private readonly signal: AbortSignal,
  ) {}

  async since(time: number): Promise<GateTrial> {
    const ledger = await this.history.ledgerOf(this.project.name, { since: time });
    const results = ledger.newestResults(MOST_RESULTS);
    const known = ledger.buildsWith(results);
    const inPeriod = known.filter(({ head }) => head.time >= time);
    const failed = inPeriod.filter((build) => !build.passed && !build.isAborted && build.head.commit);
    const builds = failed.slice(0, MOST_BUILDS).reverse();
    const judged = await this.#judge(builds);

    const outcomes = { success: 0, pending: 0, failure: 0 };
    const excused = builds.flatMap((build) => {
      const parts = build.parts.flatMap(({ trace }) => judged.get(trace) ?? []);
      const state = parts.at(-1)?.report.status?.state ?? 'pending';
      outcomes[state]++;
      const tests = parts.flatMap(({ event, report }) =>
        judgedIn(report, { excused: true }).map((test) => {
          const id = ledger.hashes.test(test);
          const target = event.refs.pull_request?.target_branch;
          const later = test.verdict === 'already_broken' ? undefined : hindsight(ledger, id, build, target);
          return [id, { ...buildOfTrace(event, build.head.time), ...test, state, later }] as const;
        }),
      );
      return [...new Map(tests).values()];
    });
    return {
      project: this.project.name,
      failed_builds: builds.length,
      is_truncated:
        failed.length > MOST_BUILDS || (results.length === MOST_RESULTS && inPeriod.length === known.length),
      outcomes,
      excused,
      proved_real: excused.filter(({ later }) => later === 'kept_failing' || later === 'broke_mainline')
        .length,
    };
  }

  async #judge(builds: Build[]): Promise<Map<string, { event: Event; report: Report }>> {
    const { agents, journal } = this.parts;
    const [agent] = gateAgents('test_result', agents.declarations());
    if (!agent) throw new Refused('no agent of this hub judges builds for a gate');
    await agents.summon(agent, this.signal);
    const { grant } = agents.termsOf(agent);

    const judged = new Map<string, { event: Event; report: Report }>();
    const inOrder = builds.flatMap(({ parts }) => parts).sort((a, b) => a.sequence - b.sequence);
    for (const { trace, sequence } of inOrder) {
      const event = (await readResult(journal, trace))?.event;
      if (!event) continue;
      const { report } = await agents.run(agent, {
        event,
        grant,
        writes: false,
        timeoutMs: grant.limits.timeout_ms,
        signal: this.signal,
        call: async (tool, args, signal) => {
          if (!grant.supported.includes(tool)) throw new Refused(`${tool} was not granted`);
          return this.#answer(tool, args, { event, through: sequence, signal });
        },
      });
      this.#reports.set(trace, report);
      judged.set(trace, { event, report });
    }
    return judged;
  }

  async #answer(tool: string, args: unknown, moment: { event: Event; through: number; signal: AbortSignal }) {
    const { event, through, signal } = moment;
    const baseIn = () => parseArguments(tool, tools.test_history, args).base;
    if (tool === 'test_history') return this.history.about(event, baseIn(), through);
    if (tool === 'commit_builds')
      return describeCommit(
        this.parts,
        event,
        await this.history.ofCommit(event, baseIn(), through),
        async (trace) => ({
          findings: this.#reports.get(trace)?.findings,
          is_awaited: false,
        }),
      );
    const contract = this.parts.toolbox.contractOf(tool);
    // Today's quarantine says nothing about that day's.
    if (tool === 'quarantined_tests' || tool === 'model' || contract?.writes || contract?.runsCode)
      throw new Refused(`${tool} is not used in a trial`);
    return this.parts.toolbox.call(tool, args, { event, project: this.project, signal });
  }
}
