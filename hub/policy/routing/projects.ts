import { globMatcher, hasLabels, isRepositoryOf } from '../../../schemas/config/matching.ts';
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

function issueScore(
  project: Project,
  issue: { project: string; components: string[]; labels: string[] },
): number {
  if (project.jiraProject?.toUpperCase() !== issue.project.toUpperCase()) return NO_MATCH;
  const { jiraComponents, jiraLabels } = project;
  if (!jiraComponents && !jiraLabels) return 1;
  const isNamed =
    jiraComponents?.some((name) => issue.components.includes(name)) ||
    jiraLabels?.some((name) => issue.labels.includes(name));
  return isNamed ? 2 : NO_MATCH;
}

/** An event belongs to the project that describes it most closely, and to the first of equals. */
export function projectFinder(projects: Project[]): ProjectFinder {
  const candidates = projects.map((project) => ({ project, ownsJob: globMatcher(project.jenkinsJobs) }));

  return (event, connection) => {
    const labels = labelsOf(event);
    const { build, repository, service } = event.refs;
    // A forge's own builds go by their repository, however wide a project's patterns for jobs are.
    const isFromForge = !!repository && projects.some(({ repo }) => repo?.forge === connection);

    const project = best(candidates, ({ project, ownsJob }) => {
      if (event.type === 'issue_created') return issueScore(project, event.issue);
      if (event.type === 'incident_analysis') {
        const filters = [
          project.alertLabels,
          ...Object.values(project.services).map((each) => each.alertLabels),
        ];
        return filters.reduce((sum, filter) => sum + labelScore(filter, labels), NO_MATCH);
      }
      if (build && !isFromForge && ownsJob(build.job)) return 5;
      const serviceScore = service !== undefined && Object.hasOwn(project.services, service) ? 1 : NO_MATCH;
      if (repository === undefined) return serviceScore;
      if (!isRepositoryOf(project, repository)) return NO_MATCH;
      return (project.repo?.forge === connection ? 3 : 1) + serviceScore;
    })?.project;

    const named = best(Object.entries(project?.services ?? {}), ([, each]) =>
      labelScore(each.alertLabels, labels),
    );
    return { project, service: named?.[0] ?? service };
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
