import type { Chores } from '../../basics/chores.ts';
import { causeTable, guestTable } from '../../pipeline/replies/shared-threads.ts';
import { statusTable } from '../../pipeline/replies/statuses.ts';
import { threadTable } from '../../pipeline/replies/thread-state.ts';
import { HOUR, quotaTable } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Background } from '../../queue/background.ts';
import { forgetOlderThan } from '../../store/ageing.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State } from '../../store/state/state.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  state: State;
  journal: Journal;
}

/** Long after the last upload for a build, and after its replies have stopped being retried. */
const BUILD_THREAD_MS = 7 * 24 * HOUR;
/** Long after a commit was last built. */
const STATUS_MS = 90 * 24 * HOUR;

/** NATS keeps every name of the state in memory, so what can no longer matter is let go. */
export function housekeeping(parts: Parts): Background {
  const { state } = parts;
  async function run() {
    await forgetOlderThan(quotaTable(state), 2 * HOUR, parts);
    await forgetOlderThan(threadTable(state, 'build'), BUILD_THREAD_MS, parts);
    await forgetOlderThan(causeTable(state), BUILD_THREAD_MS, parts);
    await forgetOlderThan(statusTable(state), STATUS_MS, parts);
    const threads = (['pull_request', 'issue', 'topic'] as const).map((kind) => threadTable(state, kind));
    for (const table of [...threads, guestTable(state)])
      await forgetOlderThan(table, Math.max(parts.setup.config.journal.retention, 400 * 24 * HOUR), parts);
  }
  return {
    lead: ({ ending }) => parts.chores.repeat({ name: 'forget old state', everyMs: HOUR, run }, ending),
  };
}
