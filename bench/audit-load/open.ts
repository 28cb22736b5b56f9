import { join } from 'node:path';
import { connectToNats } from '../../bus/connect.ts';
import { loadSetup } from '../../cli/setup.ts';
import { createLog } from '../../hub/basics/log.ts';
import type { HubParts } from '../../hub/open.ts';
import { openParts } from '../../hub/open.ts';
import { Index } from '../../hub/store/index/index.ts';

/** The journal of the hub in a folder, with nothing of that hub running. */
export async function openStoreOf(dir: string, indexFile: string): Promise<HubParts> {
  const setup = await loadSetup(join(dir, 'signalbox.yaml'));
  if (!setup.config.nats) throw new Error('The config names no NATS server.');
  const nats = await connectToNats(setup.config.nats, 'benchmark');
  return openParts({ setup, nats, index: new Index(indexFile), log: createLog('warn'), agents: [] });
}
