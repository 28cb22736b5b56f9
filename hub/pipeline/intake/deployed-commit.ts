import type { Logger } from 'pino';
import type { Translation } from '../../../schemas/ports/receive.ts';
import type { Setup } from '../../policy/setup.ts';

interface Parts {
  setup: Setup;
  log: Logger;
}

/** The sender is waiting for its answer. */
const PATIENCE_MS = 5000;

/**
 * Other events are completed before their runs, but a deployment may start none, and is looked up by its commit long
 * after. So a build that does not say what it deployed is asked at once. Without an answer, it is still recorded.
 */
export async function withDeployedCommit(
  { setup, log }: Parts,
  connection: string,
  translation: Translation,
): Promise<Translation> {
  if (!('event' in translation)) return translation;
  const { event } = translation;
  if (event.type !== 'deployment' || !event.refs.build || event.refs.commit) return translation;

  const { project } = setup.findProject(event, connection);
  const provisional = { timestamp: new Date().toISOString(), ...event, trace_id: '' };
  try {
    const completed = await setup.connections
      .get(connection)
      ?.complete?.(provisional, project, AbortSignal.timeout(PATIENCE_MS));
    return { ...translation, event: { ...event, refs: completed?.refs ?? event.refs } };
  } catch (err) {
    log.warn({ err, connection }, "A deployment's commit could not be read");
    return translation;
  }
}
