import { Readable } from 'node:stream';
import { z } from 'zod';
import { Unavailable } from '../../schemas/errors.ts';
import { now } from '../../schemas/records.ts';
import { requireWholeHub } from '../access/whole-hub.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { ROOT } from '../keys/wrapped-keys.ts';
import { actionRecord, recordChange } from '../traces/actions.ts';
import { ALL_STREAMS, JOURNAL_STREAMS, Part, toLines } from './archive.ts';
import { holdingRemovals } from './hold.ts';
import { takeSnapshot } from './snapshots.ts';

async function countRemoved({ store }: Core): Promise<number> {
  const streams = await Promise.all(JOURNAL_STREAMS.map((name) => store.manager.streams.info(name)));
  return streams.reduce((sum, { state }) => sum + state.last_seq - state.messages, 0);
}

/** The hub works on meanwhile. The order of the streams makes up for what is added, but not for what is removed. */
async function* partsOf(core: Core): AsyncIterable<Part> {
  const wrapped_root = (await core.store.keys.get(ROOT))?.string() ?? '';
  yield { kind: 'signalbox backup', format: 1, time: now(), wrapped_root, nats: core.nats.info?.version };

  const removed = await countRemoved(core);
  for (const stream of ALL_STREAMS) yield* takeSnapshot(core.nats, stream);
  if ((await countRemoved(core)) !== removed)
    throw new Unavailable('a trace was erased meanwhile, or an expiry was under way, so run it again');
}

export function backup(core: Core): Feature {
  const take = operation({
    method: 'POST',
    path: '/backup',
    summary: 'Stream a backup of the whole store, still encrypted',
    permission: 'administer',
    input: z.object({}),
    output: { eachLine: Part },
    async run(_input, principal) {
      requireWholeHub(principal);
      await recordChange(core, actionRecord(principal, 'backup'));
      return Readable.from(toLines(holdingRemovals(core.state, partsOf(core))), { objectMode: false });
    },
  });
  return { operations: [take] };
}
