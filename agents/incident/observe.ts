import type { IncidentEvent } from '../../schemas/events.ts';
import type { Ask } from './ask.ts';
import { type Incident, incidentsOf, type Services } from './incident.ts';
import { type Metric, readExpression, readMetric } from './metric.ts';
import { readSurvey, type Survey } from './survey/survey.ts';

export interface Observation {
  /** With its rule's expression, if that had to be looked up. */
  incident: Incident;
  metric?: Metric;
  survey?: Survey;
}

/** The incidents of a notification, and what they all need to know. */
export async function readNotification(event: IncidentEvent, ask: Ask) {
  const [clock, listed] = await Promise.all([ask('clock', {}), ask('services', {})]);
  const services = listed?.services ?? [];
  return {
    incidents: incidentsOf(event, services),
    services,
    now: Date.parse(clock?.now ?? event.timestamp),
  };
}

/** All that is read from Prometheus before anything is judged. */
export async function observe(
  given: { incident: Incident; services: Services; now: number },
  ask: Ask,
): Promise<Observation> {
  const { services, now } = given;
  const expression = await readExpression(given.incident, ask);
  const incident = { ...given.incident, alert: { ...given.incident.alert, expression } };
  const metric = await readMetric(incident, now, ask);
  return { incident, metric, survey: await readSurvey({ incident, metric, services, now }, ask) };
}
