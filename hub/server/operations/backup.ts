import { Readable } from 'node:stream';
import type { NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { Unavailable } from '../../../schemas/errors.ts';
import { now } from '../../../schemas/records.ts';
import { ALL_STREAMS, JOURNAL_STREAMS, Part, toLines } from '../../audit/backup/archive.ts';
import { takeSnapshot } from '../../audit/backup/snapshots.ts';
import { holdingRemovals } from '../../audit/removal/hold.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Store } from '../../store/jetstream/store.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { ROOT } from '../../store/keys/wrapped-keys.ts';
import type { State } from '../../store/state/state.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  nats: NatsConnection;
  store: Store;
  keyring: Keyring;
  state: State;
  journal: Journal;
}

async function countRemoved({ store }: Pick<Parts, 'store'>): Promise<number> {
  const streams = await Promise.all(JOURNAL_STREAMS.map((name) => store.manager.streams.info(name)));
  return streams.reduce((sum, { state }) => sum + state.last_seq - state.messages, 0);
}

/** The hub works on meanwhile. The order of the streams makes up for what is added, but not for what is removed. */
async function* partsOf(parts: Pick<Parts, 'nats' | 'store'>): AsyncIterable<Part> {
  const wrapped_root = (await parts.store.keys.get(ROOT))?.string() ?? '';
  yield { kind: 'signalbox backup', format: 1, time: now(), wrapped_root, nats: parts.nats.info?.version };

  const removed = await countRemoved(parts);
  for (const stream of ALL_STREAMS) yield* takeSnapshot(parts.nats, stream);
  if ((await countRemoved(parts)) !== removed)
    throw new Unavailable('a trace was erased meanwhile, or an expiry was under way, so run it again');
}

export function backup(parts: Parts): Feature {
  const take = operation({
    method: 'POST',
    path: '/backup',
    summary: 'Stream a backup of the whole store, still encrypted',
    permission: 'administer',
    input: z.object({}),
    output: { eachLine: Part },
    async run(_input, principal) {
      requireWholeHub(principal);
      await recordChange(parts, actionRecord(principal, 'backup'));
      return Readable.from(toLines(holdingRemovals(parts.state, partsOf(parts))), { objectMode: false });
    },
  });
  return { operations: [take] };
}
