import { counted } from '../../../text/wording.ts';
import { figure, median, valuesOf } from '../../analysis/diagnose/statistics.ts';
import type { Ask } from '../ask.ts';
import { matcher } from '../promql.ts';
import { type Labelled, readInstant, readRange } from '../range.ts';
import { machineProbes, placementProbe, requestProbes } from '../survey/probes.ts';
import { ALERT_METRIC, MOST_SERIES, type Survey, seriesIn } from '../survey/survey.ts';
import {
  found,
  isDiskFull,
  isFull,
  type Levels,
  levelsOf,
  notSeen,
  percent,
  type Rival,
  ruledOut,
  shares,
} from './rival.ts';

/** An instance stands out at this many times the usual level, while the others have moved less than a quarter as far. */
const [STANDS_OUT, OTHERS_MOVE] = [3, 0.25];
/** Less than this is no trouble, whatever the usual level. */
const SLIGHT: Record<string, number> = { errors: 0.01, latency: 0.005 };

const instanceOf = ({ labels }: Labelled) => labels.pod ?? labels.instance;
export const hostsOf = ({ labels: { node, host_ip, instance } }: Pick<Labelled, 'labels'>) =>
  [node, host_ip, instance?.replace(/:\d+$/, '')].filter((host) => host !== undefined);

/** The instances that are much worse than their fellows, if those are the fewer. */
function oddOnes(signal: string, all: Labelled[], since: number) {
  const usual = median(all.flatMap(({ points }) => valuesOf(points.filter(([time]) => time < since))));
  const now = all.flatMap((series) => {
    const recent = valuesOf(series.points.filter(([time]) => time >= since));
    return recent.length > 0 && instanceOf(series)
      ? { series, level: median(recent.slice(recent.length / 2)) }
      : [];
  });
  const worst = now.reduce((most, { level }) => Math.max(most, level), usual);
  const odd = now.filter(({ level }) => level > usual + OTHERS_MOVE * (worst - usual));
  const count = new Set(now.map(({ series }) => instanceOf(series))).size;
  const stands = worst > Math.max(STANDS_OUT * usual, SLIGHT[signal] ?? 0) && odd.length <= count / 2;
  return { signal, count, usual, worst, odd: stands ? odd.map(({ series }) => series) : [] };
}

function weighInstances(survey: Survey, service: string, bySignal: [string, Labelled[]][]): Rival {
  const compared = bySignal.map(([signal, all]) => oddOnes(signal, all, survey.since));
  // Pods that a rollout has just started, beside the old ones, are its canaries.
  const isNew = ({ points }: Labelled) =>
    (points[0]?.[0] ?? 0) * 1000 > survey.period.start + 8 * survey.period.step;
  const uneven = compared.find(({ odd }) => odd.length > 0);
  if (uneven?.odd.every(isNew))
    return ruledOut('one instance', 'the bad instances are the newly started ones');
  if (uneven) {
    const { odd, signal, count, usual, worst } = uneven;
    const names = odd
      .slice(0, 3)
      .map((each) => `\`${instanceOf(each)}\``)
      .join(', ');
    const cause = `${odd.length === 1 ? 'one instance' : counted(odd.length, 'instance')} of ${service} ${odd.length === 1 ? 'is' : 'are'} bad (${names})`;
    return found(
      'one instance',
      cause,
      `${signal} at ${figure(worst)}, from ${figure(usual)}; the other ${count - odd.length} are well`,
    );
  }
  const up = seriesIn(survey, service, 'up')?.points ?? [];
  const answering = Math.max(...valuesOf(up.slice(-2)));
  if (answering > 0 && answering < (up[0]?.[1] ?? 0))
    return found(
      'one instance',
      `some instances of ${service} are down`,
      `${percent(answering)} answer Prometheus`,
    );
  const count = Math.max(0, ...compared.map((each) => each.count));
  if (count === 0) return notSeen('one instance');
  return ruledOut('one instance', count === 1 ? 'there is only one' : `none of the ${count} stands out`);
}

interface Measured extends Levels {
  what: string;
  machine?: string;
  mount?: string;
}

function weighDisks(disks: Measured[]): Rival {
  const full = disks.find(isDiskFull);
  if (!full) return disks[0] ? ruledOut('disk', `the fullest is at ${shares(disks[0])}`) : notSeen('disk');
  const { machine, mount = 'the volume' } = full;
  return {
    ...found('disk', `the disk of \`${machine}\` is full`, `\`${mount}\` at ${shares(full)}`),
    machine,
  };
}

function weighNodes(nodes: Measured[]): Rival {
  const strained = nodes.find(isFull);
  if (!strained) return nodes.length > 0 ? ruledOut('node', 'none is newly strained') : notSeen('node');
  const { machine, what } = strained;
  const [state, evidence] =
    what === 'unready'
      ? ['not ready', 'the service runs on it']
      : [`short of ${what.replace('cpu', 'CPU')}`, `at ${shares(strained)}`];
  return { ...found('node', `the node \`${machine}\` is ${state}`, evidence), machine };
}

/** The service's machines and volumes. */
async function weighMachines(
  survey: Survey,
  service: string,
  instances: Labelled[],
  ask: Ask,
): Promise<Rival[]> {
  const { discovery, scope, period, naming, since } = survey;
  const placement = placementProbe(discovery.has, scope);
  const probes = Object.entries(machineProbes(discovery.has, scope)).filter(([, query]) => query);
  const [pods, ...answers] = await Promise.all([
    placement ? readInstant(ask, placement, since * 1000, 1000) : undefined,
    ...probes.map(([, query]) => readRange(ask, query, period, MOST_SERIES)),
  ]);
  const placed = naming.assign(pods?.series ?? []).filter((each) => each.service === service);
  const hosts = new Set([...instances, ...placed].flatMap(hostsOf));
  const isOurs = (series: Labelled) =>
    [series.labels.service, series.labels.app].includes(service) ||
    `-${series.labels.persistentvolumeclaim}-`.includes(`-${service}-`) ||
    hostsOf(series).some((host) => hosts.has(host));
  const measured = probes.flatMap(([what], index) =>
    (answers[index]?.series ?? []).filter(isOurs).flatMap((series) => {
      const levels = levelsOf(series.points, since);
      const machine = series.labels.persistentvolumeclaim ?? hostsOf(series)[0];
      return levels ? { ...levels, what, machine, mount: series.labels.mountpoint } : [];
    }),
  );

  const disks = measured.filter(({ what }) => what === 'disk').sort((a, b) => b.after - a.after);
  const nodes = measured.filter(({ what }) => what !== 'disk');
  return [weighDisks(disks), weighNodes(nodes)];
}

/** Whether the trouble is where the service runs, and not in the service. At most 7 queries. */
export async function weighPlaces(
  survey: Survey,
  service: string,
  alerting: Labelled[],
  ask: Ask,
): Promise<Rival[]> {
  const own = (name: 'requests' | typeof ALERT_METRIC) =>
    (survey.found[name] ?? []).filter((each) => each.service === service);
  const [named] = own('requests');
  const matchers = named ? [matcher(named.label, '=', named.labels[named.label] ?? '')] : [];
  const scope = {
    ...survey.scope,
    matchers: [...survey.scope.matchers, ...matchers],
    keep: ['instance', 'pod', 'node'],
  };
  const probes = requestProbes(named ? survey.discovery.families : [], scope);
  const bySignal = await Promise.all(
    (['errors', 'latency'] as const).map(async (signal): Promise<[string, Labelled[]]> => {
      const answer = probes[signal] ? await readRange(ask, probes[signal], survey.period, 200) : undefined;
      return [signal, survey.naming.assign(answer?.series ?? [])];
    }),
  );
  bySignal.push([ALERT_METRIC, own(ALERT_METRIC)]);
  const instances = [...alerting, ...bySignal.flatMap(([, series]) => series)];
  return [
    ...(await weighMachines(survey, service, instances, ask)),
    weighInstances(survey, service, bySignal),
  ];
}
