import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGitHub } from '../cli/demo/stand-ins/github.ts';
import { startJira } from '../cli/demo/stand-ins/jira.ts';
import type { TraceSummary } from '../schemas/api/traces.ts';
import { hubFolder, startHub } from './programs.ts';

export type Scene = Awaited<ReturnType<typeof startScene>>;

/** A hub with the built-in agents, stand-ins for GitHub and Jira, and a project for each of these repositories. */
export async function startScene(
  repositories: Record<string, string>,
  projectDefaults: object = {},
  main?: string,
) {
  const secret = randomUUID();
  const names = Object.keys(repositories);
  const jira = await startJira({ projects: names.map((name) => name.toUpperCase()) });
  const github = await startGitHub({
    token: secret,
    repositories: Object.fromEntries(names.map((name) => [`acme/${name}`, {}])),
  });
  const project = (name: string) => ({
    repo: { url: repositories[name], forge: 'code', name: `acme/${name}` },
    jenkinsJobs: `${name}/**`,
    jiraProject: name.toUpperCase(),
    alertLabels: { team: name },
    incidentsTo: 'tickets',
  });
  const dir = hubFolder({
    connections: {
      ci: { type: 'jenkins', webhookSecret: secret },
      alerts: { type: 'prometheus', webhookSecret: secret },
      tickets: { ...jira.connection, webhookSecret: secret },
      code: { type: 'github', url: github.url, token: secret, webhookSecret: secret },
    },
    projectDefaults,
    projects: Object.fromEntries(names.map((name) => [name, project(name)])),
  });
  const hub = await startHub(dir, main);
  const { api } = hub;

  /** Gives the trace id. */
  async function post(
    target: string,
    body: string | object,
    headers: Record<string, string> = {},
  ): Promise<string> {
    const response = await fetch(`${hub.url}/hooks/${target}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const answer = await response.text();
    if (response.status !== 202) throw new Error(`${target} got ${response.status}: ${answer}`);
    return JSON.parse(answer).trace_id;
  }

  async function outcomeOf(trace: string): Promise<string> {
    for (;;) {
      const { outcome } = await api.call<TraceSummary>('GET', `/traces/${trace}/summary`);
      if (outcome !== 'pending') return outcome;
      await sleep(10);
    }
  }

  const stop = () => hub.stop().then(() => Promise.all([jira.close(), github.close()]));
  return { dir, secret, hub, api, jira, github, post, outcomeOf, stop };
}

export function alertFor(team: string, alertname: string, instances: string[]) {
  const startsAt = new Date().toISOString();
  const alerts = instances.map((instance) => ({
    status: 'firing',
    labels: { alertname, team, instance },
    startsAt,
  }));
  return { version: '4', groupKey: `${alertname} ${instances[0]}`, status: 'firing', alerts };
}
