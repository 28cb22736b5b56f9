import { Console } from 'node:console';
import { replayTrace } from '../hub/audit/replay/rerun.ts';
import type { Replay, Replayable } from '../schemas/api/replay.ts';
import type { TraceView } from '../schemas/api/traces.ts';
import { messageOf, Refused } from '../schemas/errors.ts';
import { ofKind, type TraceRecord } from '../schemas/records.ts';
import type { HubClient } from './hub-client.ts';
import { loadLocalAgents } from './local-agents.ts';
import { progressBar } from './terminal/progress.ts';
import type { PeriodReplay } from './terminal/replay.ts';

const AT_ONCE = 4;

export interface Choice {
  agent?: string;
  /** With any, the agents run in this process instead of at the hub. */
  module: string[];
}

/** What an agent prints must not end up among the command's data. */
async function loadQuietly(names: string[], modules: string[]) {
  globalThis.console = new Console(process.stderr);
  return loadLocalAgents(names, modules);
}

export async function replayHere(
  trace: { trace_id: string; records: TraceRecord[] },
  { agent, module }: Choice,
): Promise<Replay> {
  const names = new Set(ofKind(trace.records, 'report').map((report) => report.agent));
  const wanted = [...names].filter((name) => !agent || name === agent);
  return replayTrace(trace.trace_id, trace.records, await loadQuietly(wanted, module), agent);
}

export async function replayFromHub(hub: HubClient, id: string, choice: Choice): Promise<Replay> {
  const path = `/traces/${encodeURIComponent(id)}`;
  if (choice.module.length === 0) return hub.call('POST', `${path}/replay`, { agent: choice.agent });
  return replayHere(await hub.call<TraceView>('GET', path), choice);
}

/** Replays a few at a time, with a progress bar. One that is refused, such as a damaged trace, stops no other. */
export async function replayEach<Item>(
  items: Item[],
  replay: (item: Item) => Promise<void>,
  onRefusal: (item: Item, error: string) => void,
): Promise<void> {
  const bar = progressBar('Replaying');
  const queue = items.values();
  let done = 0;
  async function work() {
    for (const item of queue) {
      try {
        await replay(item);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        onRefusal(item, messageOf(error));
      }
      bar.show(++done, items.length);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(bar.clear);
}

export async function replayPeriod(
  hub: HubClient,
  period: { since: string; project?: string },
  choice: Choice,
): Promise<PeriodReplay> {
  const ids: string[] = [];
  let before: number | undefined;
  do {
    const page = await hub.call<Replayable>('GET', '/replayable', { ...period, agent: choice.agent, before });
    for (const id of page.trace_ids) ids.push(id);
    before = page.next;
  } while (before !== undefined);
  // Finding nothing must not pass for a clean result in someone's CI.
  if (ids.length === 0) throw new Refused(`No trace of that period holds a report by ${choice.agent}.`);

  const differing: Replay[] = [];
  const unreadable: PeriodReplay['unreadable'] = [];
  await replayEach(
    ids,
    async (id) => {
      const replay = await replayFromHub(hub, id, choice);
      if (!replay.identical) differing.push(replay);
    },
    (trace_id, error) => unreadable.push({ trace_id, error }),
  );
  return { identical: differing.length + unreadable.length === 0, total: ids.length, differing, unreadable };
}
