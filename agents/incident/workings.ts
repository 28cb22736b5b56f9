import type { IncidentWorkings, ServiceFinding } from '../../schemas/workings.ts';
import type { Analysis } from './analysis.ts';
import { explanationsOf } from './explanations.ts';
import { subjectOf } from './incident.ts';
import { answerOf } from './report.ts';

const MOST_SERVICES = 40;

/** The services that were weighed, then those whose metrics shifted, then the nearest. Each brings its callers. */
function mostTelling(services: ServiceFinding[], weighed: (string | undefined)[]): ServiceFinding[] {
  const callers = new Map(services.map(({ name, caller }) => [name, caller]));
  const shifted = services.filter(({ state }) => state === 'shifted');
  const kept = new Set<string>();
  for (const wanted of [...weighed, ...[...shifted, ...services].map(({ name }) => name)]) {
    if (kept.size >= MOST_SERVICES) break;
    for (let name = wanted; name !== undefined; name = callers.get(name)) kept.add(name);
  }
  return services.filter(({ name }) => kept.has(name));
}

export function workingsOf(analysis: Analysis): IncidentWorkings {
  const weighed = [analysis, ...analysis.alternatives].map((conclusion) => ({
    service: conclusion.origin.service,
    explanations: explanationsOf(conclusion),
  }));
  const services = mostTelling(
    analysis.followed,
    weighed.map(({ service }) => service),
  );
  return {
    subject: subjectOf(analysis.incident),
    answer: answerOf(analysis),
    services,
    services_left_out: analysis.followed.length - services.length,
    weighed,
  };
}
