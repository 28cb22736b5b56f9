import { NoHub } from '../bus/hub-api.ts';
import { redactor } from '../hub/policy/redact.ts';
import type { Project } from '../schemas/config/project.ts';
import { messageOf } from '../schemas/errors.ts';
import type { Check, Connection } from '../schemas/ports/adapter.ts';
import { openRepositories } from '../workspace/git/index.ts';
import { checkSandboxes } from '../workspace/sandbox/check.ts';
import { type LoadedConfig, loadConfig } from './config/load.ts';
import { checkModel } from './doctor-model.ts';
import { HubClient } from './hub-client.ts';

async function checkConnection(
  { config }: LoadedConfig,
  name: string,
  connection: Connection,
): Promise<Check[]> {
  const subject = `connection ${name}`;
  const { type, webhookSecret = [] } = config.connections[name] ?? {};
  const projects = [...config.projects.values()];
  const isOwn = ({ repo }: Project) => !connection.comments?.pull_request || repo?.forge === name;
  const own = await connection
    .check?.(projects.filter(isOwn))
    .catch((error: unknown) => [{ subject: 'check', ok: false, detail: messageOf(error) }]);
  const model = connection.tools?.model;
  const found = [...(own ?? []), ...(model ? [await checkModel(model)] : [])];
  if (found.length > 0) return found.map((check) => ({ ...check, subject: `${subject}, ${check.subject}` }));

  if (connection.outlet || connection.comments || connection.tools)
    return [{ subject, ok: true, detail: `${type}; it cannot be tried without using it` }];
  const isReached =
    webhookSecret.length > 0 ||
    (connection.receiver?.uploads && projects.some(({ uploadSecret }) => uploadSecret));
  return [
    isReached
      ? { subject, ok: true, detail: 'receives, and calls nobody' }
      : { subject, ok: false, detail: 'does nothing; give it a webhookSecret, or a url' },
  ];
}

/** Each kind of event that a project takes must have a place for its reply. */
function checkReplies({ config, connections }: LoadedConfig, { name, repo, ...project }: Project): Check[] {
  const can = (kind: 'build' | 'issue') => [...connections.values()].some(({ comments }) => comments?.[kind]);
  const takesAlerts =
    project.alertLabels || Object.values(project.services).some(({ alertLabels }) => alertLabels);
  const isRouted = (type: string) =>
    config.routes.some(
      ({ on, reply }) => on.some((each) => each === type) && reply.some((to) => connections.has(to)),
    );

  const faults = [
    repo?.forge &&
      !connections.get(repo.forge)?.comments?.pull_request &&
      `the forge "${repo.forge}" cannot comment; give it a url and token`,
    project.jenkinsJobs.length > 0 &&
      !repo?.forge &&
      !can('build') &&
      !isRouted('test_result') &&
      "builds' replies have nowhere to go; set repo.forge, or the Jenkins connection's url and token",
    project.jiraProject &&
      !can('issue') &&
      !isRouted('issue_created') &&
      "issues' replies have nowhere to go; give the Jira connection a url and token",
    takesAlerts &&
      project.incidentsTo.length === 0 &&
      !isRouted('incident_analysis') &&
      "alerts' replies have nowhere to go; set incidentsTo",
    ...project.incidentsTo.map(
      (to) =>
        !connections.get(to)?.outlet &&
        !connections.get(to)?.comments?.topic &&
        `"${to}" in incidentsTo cannot take an incident; check its type, url and token`,
    ),
  ].filter((fault) => typeof fault === 'string');
  const subject = `project ${name}`;
  return faults.length > 0
    ? faults.map((detail) => ({ subject, ok: false, detail }))
    : [{ subject, ok: true, detail: 'every reply has a place' }];
}

async function checkHub(configFile: string): Promise<Check[]> {
  try {
    const hub = await HubClient.for({ config: configFile });
    return (await hub.call<{ checks: Check[] }>('GET', '/checks')).checks;
  } catch (error) {
    if (!(error instanceof NoHub)) return [{ subject: 'hub', ok: false, detail: messageOf(error) }];
    return [
      { subject: 'hub', ok: true, detail: 'not running, so its keys, journal and agents were not checked' },
    ];
  }
}

export async function examine(configFile: string): Promise<Check[]> {
  const loaded = await loadConfig(configFile);
  const { config, connections } = loaded;
  const checks = await Promise.all([
    ...[...connections].map(([name, connection]) => checkConnection(loaded, name, connection)),
    openRepositories(config, connections).check(),
    checkSandboxes(config),
    ...[...config.projects.values()].map((project) => checkReplies(loaded, project)),
    checkHub(configFile),
  ]);
  return redactor(config.secrets)([
    { subject: 'config', ok: true, detail: `${configFile} is valid` },
    ...checks.flat(),
  ]);
}
