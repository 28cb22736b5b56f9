import { z } from 'zod';
import type { ProjectMatching } from '../../schemas/config/claims.ts';
import { oneOrMany } from '../../schemas/config/values.ts';
import type { IssueCreatedEvent } from '../../schemas/events.ts';

const settings = {
  jiraProject: z.string().optional().describe('Its key in Jira'),
  jiraComponents: oneOrMany(z.string()).optional().describe('Tell apart projects that share a Jira project'),
  jiraLabels: oneOrMany(z.string()).optional().describe('Likewise'),
};
type Settings = z.output<z.ZodObject<typeof settings>>;

declare module '../../schemas/config/project.ts' {
  interface AdapterSettings extends Settings {}
}

/** 0 for another's issue. Projects that share a Jira project each have only their own components or labels. */
export function issueScore(
  { jiraProject, jiraComponents, jiraLabels }: Settings,
  issue: Pick<IssueCreatedEvent['issue'], 'project' | 'components' | 'labels'>,
): number {
  if (jiraProject?.toUpperCase() !== issue.project.toUpperCase()) return 0;
  if (!jiraComponents && !jiraLabels) return 1;
  const isNamed =
    jiraComponents?.some((name) => issue.components.includes(name)) ||
    jiraLabels?.some((name) => issue.labels.includes(name));
  return isNamed ? 2 : 0;
}

export const jiraProjects: ProjectMatching<typeof settings> = {
  settings,
  claim(project) {
    const key = project.jiraProject?.toUpperCase();
    if (!key) return undefined;
    return {
      score: (event) => (event.type === 'issue_created' ? issueScore(project, event.issue) : 0),
      names: [JSON.stringify([key, project.jiraComponents, project.jiraLabels])],
      isShared: true,
      hasThread: (address) => address.kind === 'issue' && address.key.toUpperCase().startsWith(`${key}-`),
      readers: key,
    };
  },
};
