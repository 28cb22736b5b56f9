import { analyseIncident } from '../../agents/incident/notification.ts';
import { iso } from '../../agents/incident/time.ts';
import type { IncidentEvent } from '../../schemas/events.ts';
import { toolHub } from '../../test/support/tool-hub.ts';
import { type Release, type Scenario, SERVICES, scenariosByKind } from './incident-scenarios.ts';

const CASES_PER_KIND = 100;
/** Not the seed that the weights were adjusted on. */
const SEED = 'held out';

const common = { trace_id: '0'.repeat(32), title: '', source: { component: 'synthetic' }, from_fork: false };
const headOf = (release: Release) => release.commits[0]?.commit ?? '';

function alertOf({ alertname, firedAt }: Scenario): IncidentEvent {
  const labels = { alertname, service: 'checkout' };
  const timestamp = iso(firedAt);
  const alert = {
    status: 'firing',
    labels,
    annotations: {},
    starts_at: timestamp,
    expression: 'level > 2',
  } as const;
  return {
    ...common,
    type: 'incident_analysis',
    timestamp,
    refs: { service: 'checkout' },
    status: 'firing',
    labels,
    alerts: [alert],
  };
}

const traceOf = (release: Release) => headOf(release).slice(0, 32);

const deploymentOf = (release: Release) => ({
  trace_id: traceOf(release),
  time: iso(release.time),
  service: release.service,
  commit: headOf(release),
  environment: 'production',
  production: true,
});

const hubOf = ({ firedAt, metric, releases, reported }: Scenario) =>
  toolHub({
    clock: () => ({ now: iso(firedAt) }),
    services: () => ({
      services: SERVICES.map((name) => ({
        name,
        paths: [`apps/${name}/**`],
        depends_on: name === 'checkout' ? ['billing'] : [],
      })),
    }),
    deployments: ({ service, limit }) => ({
      deployments: (reported ? releases : [])
        .filter((release) => (service ?? release.service) === release.service)
        .slice(0, limit)
        .map(deploymentOf),
    }),
    release: ({ deployment }) => ({
      commits: releases.find((each) => traceOf(each) === deployment)?.commits ?? [],
    }),
    git_log: ({ since = '', until = '9', limit }) => ({
      commits: releases
        .flatMap(({ commits }) => commits)
        .filter(({ time }) => time >= since && time <= until)
        .sort((a, b) => b.time.localeCompare(a.time))
        .slice(0, limit),
    }),
    query_metrics: ({ query, start, end, points }) => {
      // This Prometheus has the alert's series and nothing else, so no rival can be seen.
      if (query !== 'level') return { series: [], truncated: false };
      const step = (Date.parse(end) - Date.parse(start)) / points;
      const times = Array.from({ length: points + 1 }, (_, index) => Date.parse(start) + index * step);
      const series = metric && {
        labels: {},
        points: times.map((time): [number, number] => [time / 1000, metric(time)]),
      };
      return { series: series ? [series] : [], truncated: false };
    },
  });

/** An answer is right if its first suspect belongs to the guilty release, or if it blames none when none is. */
async function judge(scenario: Scenario) {
  const { releases, culprit } = scenario;
  const { suspects, verdict, findings } = await analyseIncident(alertOf(scenario), hubOf(scenario));
  const blamed = releases.find(({ commits }) => commits.some(({ commit }) => commit === suspects[0]?.commit));
  return {
    verdict,
    isInnocent: culprit === undefined,
    advisesRollback: findings.some(({ message }) => /roll back|git revert/.test(message)),
    agent: blamed === culprit,
    latest: releases[0] === culprit,
    latestOfService: releases.find(({ service }) => service === 'checkout') === culprit,
  };
}
type Judgement = Awaited<ReturnType<typeof judge>>;

function row(measure: string, judgements: Judgement[], counted: keyof Judgement = 'agent') {
  const share = (key: keyof Judgement) =>
    `${Math.round((100 * judgements.filter((each) => each[key]).length) / judgements.length)}%`;
  return {
    measure: `Incident (synthetic): ${measure}`,
    result: share(counted),
    baseline:
      counted !== 'agent'
        ? ''
        : `${share('latest')} latest deployment, ${share('latestOfService')} the service's latest`,
    cases: judgements.length,
  };
}

/** Needs no data: the scenarios are generated. */
export default async function evaluateIncident(_dataDir: string) {
  const rows = [];
  const all: Judgement[] = [];
  for (const [kind, scenarios] of scenariosByKind(CASES_PER_KIND, SEED)) {
    const judgements: Judgement[] = [];
    for (const scenario of scenarios) judgements.push(await judge(scenario));
    rows.push(row(kind, judgements));
    all.push(...judgements);
  }
  const confident = all.filter(({ verdict }) => verdict === 'likely_change');
  return [
    row('right answer', all),
    row('right when it says "likely"', confident),
    row(
      'rollback advice with no guilty change',
      all.filter(({ isInnocent }) => isInnocent),
      'advisesRollback',
    ),
    ...rows,
  ];
}
