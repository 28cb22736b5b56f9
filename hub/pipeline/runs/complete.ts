import { Refused } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Setup } from '../../policy/setup.ts';

/** How often a run is put off for a service that would only add detail. */
const RETRIES_FOR_DETAIL = 3;

/** Asks the event's source, and then its forge, for what the webhook left out. */
export async function completeEvent(
  setup: Setup,
  original: Event,
  failures: number,
  signal: AbortSignal,
): Promise<Event> {
  const project = setup.project(original.project);
  const forge = project?.repo?.forge;
  const source = original.source.connection && setup.connectionName(original.source.connection);
  const isRenamed = source !== original.source.connection;
  let event = isRenamed ? { ...original, source: { ...original.source, connection: source } } : original;
  for (const name of new Set([source, forge])) {
    try {
      event = (await setup.connections.get(name ?? '')?.complete?.(event, project, signal)) ?? event;
    } catch (error) {
      if (error instanceof Refused) {
        if (name === forge && event.refs.pull_request) throw error;
      } else if ((forge && traitsOf(event).needsForge) || failures < RETRIES_FOR_DETAIL) {
        // Only the service can tell where a build's reply belongs, so a build waits for as long as it takes.
        throw error;
      }
    }
  }
  return event === original ? event : setup.redact(event);
}
