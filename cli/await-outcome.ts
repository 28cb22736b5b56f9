import { setTimeout as sleep } from 'node:timers/promises';
import type { TraceSummary, TraceView } from '../schemas/api/traces.ts';
import type { HubClient } from './hub-client.ts';

/** Gives the trace once its work has ended, or as it stands when the time is up. */
export async function awaitOutcome(hub: HubClient, id: string, seconds: number): Promise<TraceView> {
  const deadline = Date.now() + seconds * 1000;
  while (
    Date.now() < deadline &&
    (await hub.call<TraceSummary>('GET', `/traces/${id}/summary`)).outcome === 'pending'
  )
    await sleep(50);
  return hub.call('GET', `/traces/${id}`);
}
