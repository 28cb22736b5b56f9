import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Acceptance } from '../../hub/pipeline/intake/accept.ts';
import type { TraceView } from '../../schemas/api/traces.ts';
import { nodeMountsAt } from '../../workspace/sandbox/view.ts';
import { awaitOutcome } from '../await-outcome.ts';
import { HubClient } from '../hub-client.ts';
import { startNode } from '../node.ts';
import { METRICS } from './outage.ts';
import { SampleRepository } from './repository.ts';
import { startGitHub } from './stand-ins/github.ts';
import { startJira } from './stand-ins/jira.ts';
import { startPrometheus } from './stand-ins/prometheus.ts';

export const REPOSITORY = 'acme/shop';
const TIMEOUT_SECONDS = 120;

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** A real hub in a temporary folder, with an empty repository and stand-ins for the services around it. */
export async function setStage(onEnd: (end: () => unknown) => void) {
  const dir = await mkdtemp(join(tmpdir(), 'signalbox-demo-'));
  onEnd(() => rm(dir, { recursive: true, force: true }));
  const secret = randomUUID();
  const shop = join(dir, 'shop');
  // The stand-in keeps no commits, so it looks up a pushed branch in the real repository.
  const branches = new Proxy(
    {},
    { get: (_, name) => readFileSync(join(shop, '.git/refs/heads', String(name)), 'utf8').trim() },
  );
  const [repository, jira, github, prometheus] = await Promise.all([
    SampleRepository.create(shop),
    startJira({ searchLagMs: 0 }),
    startGitHub({ token: secret, repositories: { [REPOSITORY]: { maintainers: ['dana'], branches } } }),
    startPrometheus(METRICS),
  ]);
  for (const { close } of [jira, github, prometheus]) onEnd(close);

  const configFile = join(dir, 'signalbox.yaml');
  const config = {
    listen: '127.0.0.1:0',
    logLevel: 'error',
    connections: {
      ci: { type: 'jenkins', webhookSecret: secret },
      tickets: { ...jira.connection, webhookSecret: secret },
      alerts: { type: 'prometheus', url: prometheus.url, webhookSecret: secret },
      code: { type: 'github', url: github.url, token: secret, webhookSecret: secret },
    },
    projects: {
      shop: {
        repo: { url: './shop', forge: 'code', name: REPOSITORY },
        jenkinsJobs: ['shop/**'],
        jiraProject: 'SHOP',
        services: {
          storefront: {
            paths: ['src/catalog/**'],
            alertLabels: { service: 'storefront' },
            dependsOn: ['checkout'],
          },
          checkout: { paths: ['src/checkout/**'], alertLabels: { service: 'checkout' } },
        },
        incidentsTo: ['tickets'],
        sandbox: { test: '/opt/node/bin/node --test', mounts: nodeMountsAt('/opt/node'), prove: true },
      },
    },
  };
  await writeFile(configFile, stringify(config, { aliasDuplicateObjects: false }), { mode: 0o600 });
  const node = await startNode(configFile);
  onEnd(node.stop);
  const hub = new HubClient({ url: node.url, token: node.localToken });

  /** Posts a webhook, and gives its trace once the hub has done with it. */
  async function send(
    target: string,
    body: string | object,
    headers: Record<string, string> = {},
  ): Promise<TraceView> {
    const response = await fetch(`${node.url}/hooks/${target}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const answer = await response.text();
    if (response.status !== 202)
      throw new Error(`The hub answered ${response.status} to ${target}: ${answer}`);
    return awaitOutcome(hub, JSON.parse(answer).trace_id, TIMEOUT_SECONDS);
  }

  /** Gives the fix's trace once it has ended, or waits for a person. */
  async function askForFix(build: string): Promise<TraceView> {
    const { trace_id } = await hub.call<Acceptance>('POST', `/traces/${build}/fix`, {});
    return awaitOutcome(hub, trace_id, TIMEOUT_SECONDS);
  }

  return { configFile, node, hub, repository, jira, github, send, askForFix };
}
