import { TestRepository } from './git.ts';
import { startSink } from './http.ts';
import { SECRET, TestHub } from './hub.ts';

/**
 * A hub for incidents. In the project `shop`, front calls cart, and cart calls stock of the project `warehouse` and
 * pay of `bank`. Only `bank` reports to a place of its own. Each scenario has an environment to itself.
 */
export async function shopHub(prometheus: string) {
  const sink = await startSink();
  const HOMES = { front: 'shop', cart: 'shop', mail: 'shop', stock: 'warehouse', pay: 'bank' };
  const CALLS = { front: ['cart'], cart: ['stock', 'pay'] };
  const repos: Record<string, TestRepository> = {};
  const projects = {};
  for (const [service, project] of Object.entries(HOMES)) {
    const CODEOWNERS = Object.keys(HOMES)
      .map((name) => `/${name}/ @acme/${name}\n`)
      .join('');
    repos[project] ??= new TestRepository({ files: { CODEOWNERS } });
    projects[project] ??= {
      repo: { url: repos[project].dir },
      incidentsTo: project === 'bank' ? 'secret' : 'out',
      limits: { runsPerHour: 1000 },
      services: {},
    };
    projects[project].services[service] = {
      paths: `${service}/**`,
      alertLabels: { service },
      dependsOn: CALLS[service],
    };
  }
  const hub = await TestHub.start({
    connections: {
      alerts: { type: 'prometheus', url: prometheus, webhookSecret: SECRET },
      ci: { type: 'jenkins', webhookSecret: SECRET },
      out: { type: 'webhook', url: sink.url },
      secret: { type: 'webhook', url: `${sink.url}/secret` },
    },
    routes: [{ on: 'incident_analysis', agent: 'incident', limits: false }],
    projects,
  });

  /** Deploys v1 two days ago, and v2 with one more commit at `time`. Gives that commit. */
  async function release(
    environment: string,
    service: string,
    time: number,
    message: string,
    file = 'app.ts',
  ) {
    const repo = repos[HOMES[service]];
    const before = repo.commits.at(-1);
    const commit = repo.commit({ message, files: { [`${service}/${file}`]: `${environment} ${message}` } });
    const deploy = (commit, version, time) =>
      hub.send('ci/deployment', {
        service,
        environment,
        commit,
        version,
        time: new Date(time).toISOString(),
      });
    await Promise.all([deploy(before, 'v1', time - 2 * 86_400_000), deploy(commit, 'v2', time)]);
    return commit;
  }
  return { hub, sink, release };
}
