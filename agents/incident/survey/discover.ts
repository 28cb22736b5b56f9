import type { Labels } from '../../../schemas/names.ts';
import type { Ask } from '../ask.ts';
import { matcher } from '../promql.ts';
import { readInstant } from '../range.ts';
import type { Family } from './probes.ts';
import { APP_LABELS, type Has, standardMetrics } from './probes.ts';

export interface Discovery {
  has: Has;
  families: Family[];
}

const MOST_FAMILIES = 4;
const TEMPO = 'traces_service_graph_request';
const REQUESTS = [
  '.*(requests?|server|client|http)[._](.*[._])?(duration|latency|handling|seconds).*_count',
  '(.*_)?requests?(_errors|_failures|_failed)?_total',
  '(.*_)?http_errors_total',
  'grpc_server_handled_total',
];
/** The monitoring's and the cluster's own requests. */
const INFRASTRUCTURE =
  '(prometheus|promhttp|alertmanager|apiserver|etcd|kubelet|rest_client|coredns|grafana|loki|cortex|thanos|tempo|vm|otelcol|signalbox|authentication|scheduler)_.*';
const STANDARD = /^(http|grpc|rpc)[._]/;
const FAILURES = /_(errors|failures|failed)_total$/;
const STATUS = /^(http[._])?(response[._])?(status|code|status[._]code)$|^grpc_code$/;
const FAILED_STATUS =
  '5..|(?i:error|failed|failure|server_error|internal|unavailable|unknown|deadlineexceeded)';

function familyOf(count: string, samples: Map<string, Labels>): Family {
  const labels = Object.keys(samples.get(count) ?? {});
  const status = labels.find((name) => STATUS.test(name));
  const stem = count.replace(/(_requests?)?_total$/, '');
  const failures = [...samples.keys()].find(
    (name) => FAILURES.test(name) && name.replace(FAILURES, '').replace(/_requests?$/, '') === stem,
  );
  const family: Family = {
    count,
    matchers: [],
    labels: [...APP_LABELS, ...labels.filter((name) => name === 'service.name')],
    isClient: /client|outbound|outgoing/.test(count),
  };
  if (count.endsWith('_count'))
    family.time = {
      metric: count.replace(/_count$/, '_sum'),
      perSecond: /milli|_ms_/.test(count) ? 1000 : 1,
    };
  if (status) family.failed = { metric: count, matchers: [matcher(status, '=~', FAILED_STATUS)] };
  else if (failures) family.failed = { metric: failures, matchers: [] };

  if (count.startsWith(TEMPO)) return { ...family, labels: ['server'] };
  if (count.startsWith('istio_'))
    return { ...family, labels: ['destination_workload'], matchers: ['reporter!="source"'] };
  return family;
}

/** One instant query gives a sample series of each metric that we can read, and so their names and labels. */
export async function discover(time: number, clue: string, ask: Ask): Promise<Discovery | undefined> {
  const names = [
    matcher('__name__', '=~', [...standardMetrics(), ...REQUESTS].join('|')),
    matcher('__name__', '!~', `${INFRASTRUCTURE}(_total|_count)`),
  ];
  const answer = await readInstant(ask, `topk by(__name__)(1, {${names}})`, time, 500);
  if (!answer) return undefined;
  const samples = new Map(answer.series.map(({ labels }) => [labels.__name__ ?? '', labels]));

  const isRequests = new RegExp(`^(${REQUESTS.join('|')})$`);
  const rank = (name: string) =>
    4 * Number(clue.includes(name.replace(/_(count|total)$/, ''))) +
    2 * Number(STANDARD.test(name)) +
    Number(/^(istio|traces)_/.test(name));
  const families = [...samples.keys()]
    .filter((name) => isRequests.test(name) && !FAILURES.test(name) && !name.startsWith(`${TEMPO}_client`))
    .sort((a, b) => rank(b) - rank(a) || (a < b ? -1 : 1))
    .map((name) => familyOf(name, samples));
  return {
    has: (metric) => samples.has(metric),
    families: [
      ...families.filter(({ isClient }) => !isClient).slice(0, MOST_FAMILIES),
      ...families.filter(({ isClient }) => isClient).slice(0, 2),
    ],
  };
}
