import type { Report } from '../../schemas/report.ts';
import type { Analysis } from './analysis.ts';
import { iso } from './time.ts';

/** What alerts with the same cause have in common, whichever service each is on. A guess joins nothing. */
export function causeOf({
  incident,
  origin,
  suspect,
  rival,
  releases,
  bystander,
}: Analysis): Report['cause'] {
  if (origin === bystander) return undefined;
  const { environment, alert } = incident;
  const keyOf = (...parts: unknown[]) => JSON.stringify([environment, alert.labels.cluster, ...parts]);
  const since = iso(origin.onset?.at ?? incident.firedAt);
  const deployment = suspect?.change.deployment;
  const service = deployment?.service ?? origin.service;

  if (!suspect && rival?.machine) return { key: keyOf(rival.name, rival.machine), since };
  if (service === undefined || !(deployment ?? rival ?? origin.onset)) return undefined;
  const project = deployment?.project ?? releases.project;
  if (deployment) return { key: keyOf('release'), service, project, since: iso(deployment.time) };
  return { key: keyOf(rival?.name), service, project, since };
}
