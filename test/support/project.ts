import { jenkinsProjects } from '../../adapters/jenkins/projects.ts';
import { jiraProjects } from '../../adapters/jira/projects.ts';
import { builtInProjectSettings } from '../../cli/adapters.ts';
import { ProjectSettings, projectOf } from '../../schemas/config/project.ts';

const ADAPTERS = new Map<string, any>([
  ['jenkins', { projects: jenkinsProjects }],
  ['jira', { projects: jiraProjects }],
]);

/** A project of a config that has the connections `jenkins` and `jira`. */
export const testProject = (name: string, settings: object) =>
  projectOf(name, ProjectSettings.extend(builtInProjectSettings).parse(settings), ADAPTERS);
