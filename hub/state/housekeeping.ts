import type { Core, Feature } from '../core.ts';
import { HOUR, quotaTable } from '../limits/quotas.ts';
import { causeTable, guestTable } from '../replies/shared-threads.ts';
import { threadTable } from '../replies/thread-state.ts';

/** Long after the last upload for a build, and after its replies have stopped being retried. */
const BUILD_THREAD_MS = 7 * 24 * HOUR;

/** NATS keeps every name of the state in memory, so what can no longer matter is let go. */
export function housekeeping(core: Core): Feature {
  const { state } = core;
  async function run() {
    await quotaTable(state).forgetOlderThan(2 * HOUR, core);
    await threadTable(state, 'build').forgetOlderThan(BUILD_THREAD_MS, core);
    await causeTable(state).forgetOlderThan(BUILD_THREAD_MS, core);
    const threads = (['pull_request', 'issue', 'topic'] as const).map((kind) => threadTable(state, kind));
    for (const table of [...threads, guestTable(state)])
      await table.forgetOlderThan(Math.max(core.site.config.journal.retention, 400 * 24 * HOUR), core);
  }
  return {
    duty: ({ ending }) => core.chores.repeat({ name: 'forget old state', everyMs: HOUR, run }, ending),
  };
}
