import { stringify } from 'safe-stable-stringify';
import type { Divergence, Replay, RunReplay } from '../../../schemas/api/replay.ts';
import type { Grant } from '../../../schemas/declaration.ts';
import { messageOf, Refused, Unavailable } from '../../../schemas/errors.ts';
import { ofKind, type RecordOf, type TraceRecord } from '../../../schemas/records.ts';
import { Report } from '../../../schemas/report.ts';
import type { RunOutcome, RunRequest } from '../../pipeline/agents/remote-agent.ts';
import { CallKeys, relay } from '../../pipeline/runs/calls.ts';
import { redactor } from '../../policy/redact.ts';
import { runRecordOf } from '../../store/journal/run-record.ts';
import { difference } from './difference.ts';
import { isSameAnswer } from './same-answer.ts';

export interface Rerun extends Pick<RunRequest, 'event' | 'grant'> {
  call(tool: string, args: unknown): Promise<unknown>;
}

/** Runs an agent wherever it is: on the bus, or in this process. Its report comes back redacted, as recorded ones are. */
export type RunAgent = (agent: string, rerun: Rerun) => Promise<RunOutcome>;

/** Answers a run's calls from the record, and from nothing else. */
class Recording {
  stray: Divergence | undefined;
  readonly #keys = new CallKeys();
  readonly #unasked: Map<string, RecordOf<'call'> | undefined>;
  #count = 0;

  constructor(
    report: RecordOf<'report'>,
    earlier: TraceRecord[],
    private readonly grant: Grant,
  ) {
    // Of a call that failed in passing and was made again, the last answer is the one that the report rests on.
    const calls = ofKind(earlier, 'call').filter(({ route }) => route === report.route);
    const byKey = new Map(calls.map((call) => [call.key, call]));
    this.#unasked = new Map(report.calls.map((key) => [key, byKey.get(key)]));
  }

  get unused(): RecordOf<'call'>[] {
    return [...this.#unasked.values()].filter((call) => call !== undefined);
  }

  call = async (tool: string, args: unknown): Promise<unknown> => {
    const { calls_per_run } = this.grant.limits;
    if (this.#count >= calls_per_run) throw new Refused(`a run may make ${calls_per_run} calls`);
    this.#count++;

    const key = this.#keys.next(tool, args);
    const recorded = this.#unasked.get(key);
    if (!this.#unasked.delete(key)) {
      this.stray ??= { call: this.#count, tool, arguments: args };
      throw new Refused(`this call of ${tool} was not recorded`);
    }
    if (!recorded) throw new Unavailable('the recorded run ended before this call was answered');
    return structuredClone(relay(recorded.answer));
  };
}

async function replayRun(
  records: TraceRecord[],
  recorded: RecordOf<'report'>,
  runAgent: RunAgent,
): Promise<RunReplay> {
  const { route, agent } = recorded;
  const earlier = records.slice(0, records.indexOf(recorded));
  const { event, dispatch } = runRecordOf(earlier, route);
  if (!dispatch) throw new Refused(`the run of ${agent} is incomplete; run "signalbox audit verify"`);

  const recording = new Recording(recorded, earlier, dispatch.grant);
  const outcome = await runAgent(agent, { event, grant: dispatch.grant, call: recording.call }).catch(
    messageOf,
  );
  const { stray, unused } = recording;
  const run: RunReplay = {
    route,
    agent,
    recorded_version: recorded.version,
    result: 'identical',
    unused: unused.map(({ tool }) => tool),
  };

  if (typeof outcome === 'string') Object.assign(run, { result: 'failed', error: outcome });
  else {
    run.version = outcome.version;
    // Parsed again, so that a default which a later version adds to reports is no difference.
    // Masked again, as today's rules may find more secrets.
    const before = redactor([])(Report.parse(recorded.report));
    // An agent that has only begun to show its workings has not changed its answer.
    const after = { ...outcome.report, workings: before.workings && outcome.report.workings };
    run.same_answer = isSameAnswer(before, after);
    if (stringify(before) !== stringify(after))
      Object.assign(run, { result: 'changed', diff: await difference(before, after) });
  }
  if (!stray) return run;

  const expected = unused.find(({ tool }) => tool === stray.tool);
  const diff = expected && (await difference(expected.arguments, stray.arguments));
  return { ...run, result: 'diverged', divergence: { ...stray, diff } };
}

/** Runs a trace's agents again on the recorded answers, and compares their reports. */
export async function replayTrace(
  trace_id: string,
  records: TraceRecord[],
  runAgent: RunAgent,
  only?: string,
): Promise<Replay> {
  const reports = ofKind(records, 'report').filter(({ agent }) => !only || agent === only);
  if (reports.length === 0)
    throw new Refused(
      `trace ${trace_id} holds no report${only ? ` by ${only}` : ''}, so there is nothing to replay`,
    );

  const runs: RunReplay[] = [];
  for (const report of reports) runs.push(await replayRun(records, report, runAgent));
  return { trace_id, identical: runs.every(({ result }) => result === 'identical'), runs };
}
