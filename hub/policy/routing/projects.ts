import { hasLabels, isRepositoryOf } from '../../../schemas/config/matching.ts';
import type { Project } from '../../../schemas/config/project.ts';
import type { Alert, DraftEvent } from '../../../schemas/events.ts';
import type { Labels } from '../../../schemas/names.ts';
import type { TranslatedEvent } from '../../../schemas/ports/receive.ts';

export type ProjectFinder = (
  event: DraftEvent,
  connection: string,
) => { project?: Project; service?: string };

const NO_MATCH = 0;

const labelScore = (filter: Labels | undefined, labels: Labels): number =>
  filter && hasLabels(labels, filter) ? 1 + Object.keys(filter).length : NO_MATCH;

/** Of a group of alerts, the shared labels decide; failing those, the first alert's. */
const labelsOf = (event: DraftEvent): Labels =>
  event.type === 'incident_analysis' ? { ...event.alerts[0]?.labels, ...event.labels } : {};

function best<Item>(items: Item[], score: (item: Item) => number): Item | undefined {
  let winner: Item | undefined;
  let highest = NO_MATCH;
  for (const item of items) {
    const points = score(item);
    if (points > highest) [winner, highest] = [item, points];
  }
  return winner;
}

/** By what the hub itself knows of a project: its alerts' labels, its repository and its services. */
function ownScore(project: Project, event: DraftEvent, connection: string): number {
  if (event.type === 'incident_analysis') {
    const labels = labelsOf(event);
    const filters = [project.alertLabels, ...Object.values(project.services).map((each) => each.alertLabels)];
    return filters.reduce((sum, filter) => sum + labelScore(filter, labels), NO_MATCH);
  }
  const { repository, service } = event.refs;
  const serviceScore = service !== undefined && Object.hasOwn(project.services, service) ? 1 : NO_MATCH;
  if (repository === undefined) return serviceScore;
  if (!isRepositoryOf(project, repository)) return NO_MATCH;
  return (project.repo?.forge === connection ? 3 : 1) + serviceScore;
}

/** An event belongs to the project that describes it most closely, and to the first of equals. Its adapter is asked first. */
export function projectFinder(projects: Project[]): ProjectFinder {
  return (event, connection) => {
    const labels = labelsOf(event);
    const project =
      best(projects, ({ claims }) => claims?.get(connection)?.score(event) ?? NO_MATCH) ??
      best(projects, (each) => ownScore(each, event, connection));

    const named = best(Object.entries(project?.services ?? {}), ([, each]) =>
      labelScore(each.alertLabels, labels),
    );
    return { project, service: named?.[0] ?? event.refs.service };
  };
}

/** A group of alerts can span projects, and each must hear of its own, so it becomes one event for each. */
export function splitByProject(
  whole: TranslatedEvent,
  projectOf: (event: DraftEvent) => Project | undefined,
): [TranslatedEvent, ...TranslatedEvent[]] {
  const { event, about } = whole;
  if (event.type !== 'incident_analysis' || !about || event.alerts.length < 2) return [whole];
  const shares = new Map<Project | undefined, Alert[]>();
  for (const alert of event.alerts) {
    const project = projectOf({ ...event, alerts: [alert] });
    const share = shares.get(project) ?? [];
    shares.set(project, share);
    share.push(alert);
  }
  const [first, ...others] = shares.values();
  return first && others.length > 0 ? [about(first), ...others.map(about)] : [whole];
}
