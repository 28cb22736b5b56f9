import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../schemas/errors.ts';
import { ofKind, type TraceRecord } from '../../schemas/records.ts';
import type { Snapshot } from '../analysis/diagnose/snapshot.ts';
import type { Ask } from './ask.ts';
import { observe, readNotification } from './observe.ts';

/** The snapshot that a run ranked its services on, built again from the answers that its trace recorded. */
export async function snapshotIn(records: TraceRecord[], service: string | undefined): Promise<Snapshot> {
  const event = ofKind(records, 'event')[0]?.event;
  if (event?.type !== 'incident_analysis') throw new UsageError('This trace holds no alert.');
  const calls = ofKind(records, 'call');
  const ask = (async (tool: string, args: object) => {
    const sent: unknown = JSON.parse(JSON.stringify(args));
    const call = calls.findLast((each) => each.tool === tool && isDeepStrictEqual(each.arguments, sent));
    return call && 'result' in call.answer ? call.answer.result : undefined;
  }) as Ask;

  const { incidents, ...known } = await readNotification(event, ask);
  const incident = incidents.find((each) => service === undefined || each.service === service);
  if (!incident) throw new UsageError(`This trace holds no alert on ${service}.`);
  const { survey } = await observe({ incident, ...known }, ask);
  if (!survey?.snapshot.series.length)
    throw new UsageError(
      'This trace holds no metrics: Prometheus gave none, or another version of the agent read them.',
    );
  return survey.snapshot;
}
