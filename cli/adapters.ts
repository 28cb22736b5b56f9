import { jenkinsProjects } from '../adapters/jenkins/projects.ts';
import { jiraProjects } from '../adapters/jira/projects.ts';
import type { Adapter } from '../schemas/ports/adapter.ts';

/** By a connection's `type`. Only those that the config uses are loaded. */
export const adapters: Record<string, () => Promise<{ default: Adapter }>> = {
  gitea: () => import('../adapters/gitea/index.ts'),
  github: () => import('../adapters/github/index.ts'),
  gitlab: () => import('../adapters/gitlab/index.ts'),
  jenkins: () => import('../adapters/jenkins/index.ts'),
  jira: () => import('../adapters/jira/index.ts'),
  model: () => import('../adapters/model/index.ts'),
  prometheus: () => import('../adapters/prometheus/index.ts'),
  slack: () => import('../adapters/slack/index.ts'),
  webhook: () => import('../adapters/webhook/index.ts'),
};

/** A project may have these before it has the connection. */
export const builtInProjectSettings = { ...jenkinsProjects.settings, ...jiraProjects.settings };
