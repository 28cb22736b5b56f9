import { either, labelList, matcher, selector } from '../promql.ts';

/** What a query covers, and how it is summed up. */
export interface Scope {
  matchers: string[];
  /** The labels that it keeps, beside those that may name a service. */
  keep: string[];
  stepSeconds: number;
}

/** Labels that may name a service, likeliest first. On Kubernetes's own metrics, `service` and `job` name the exporter. */
export const APP_LABELS = [
  'service',
  'service_name',
  'app',
  'application',
  'app_kubernetes_io_name',
  'job',
  'container',
];
export const POD_LABELS = ['deployment', 'workload', 'container', 'app', 'service', 'name'];

/** Restarts are counted over this long. */
const RESTART_WINDOW = '30m';
const POD_NAME = '(.+?)(-[a-z0-9]{6,10}-[a-z0-9]{5}|-[a-z0-9]{5}|-[0-9]+)';
const REAL_CONTAINER = 'container!="POD",id!="/"';

/** Short steps are for young data, and may be shorter than the time between two scrapes. */
function rate(series: string, { stepSeconds }: Scope): string {
  if (stepSeconds >= 30) return `rate(${series}[${Math.max(120, 2 * stepSeconds)}s])`;
  return `(rate(${series}[${Math.max(4, 2 * stepSeconds)}s]) or (irate(${series}[5m]) and ${series}))`;
}

/** What callers feel, from each family of request metrics. Latency is the mean, which needs no buckets. */
export function requestProbes(families: Family[], scope: Scope) {
  const total = ({ labels, matchers }: Family, metric: string, ...more: string[]) =>
    `sum by(${labelList([...labels, 'namespace', ...scope.keep])})(${rate(selector(metric, [...matchers, ...scope.matchers, ...more]), scope)})`;
  const served = families.filter(({ isClient }) => !isClient);
  const latency = (some: Family[]) =>
    either(
      some.flatMap((each) =>
        each.time
          ? `${total(each, each.time.metric)} / ${total(each, each.count)} / ${each.time.perSecond}`
          : [],
      ),
    );
  const errors = served.flatMap((each) => {
    if (!each.failed) return [];
    const all = total(each, each.count);
    return `(${total(each, each.failed.metric, ...each.failed.matchers)} or 0 * ${all}) / ${all}`;
  });
  return {
    requests: either(served.map((each) => total(each, each.count))),
    errors: either(errors),
    latency: latency(served),
    'client latency': latency(families.filter(({ isClient }) => isClient)),
  };
}

/** Whether Prometheus has a metric. */
export type Has = (metric: string) => boolean;

/** Collects the selectors of one query, so that it is left out if Prometheus lacks any of its metrics. */
function builder(has: Has, scope: Scope) {
  type Select = (metric: string, ...matchers: string[]) => string;
  return (...forms: ((of: Select) => string)[]): string =>
    either(
      forms.flatMap((form) => {
        let isPossible = true;
        const query = form((metric, ...matchers) => {
          isPossible &&= has(metric);
          return selector(metric, [...matchers, ...scope.matchers]);
        });
        return isPossible ? query : [];
      }),
    );
}

const ofPods = (query: string, how = 'max', ...keep: string[]) =>
  `${how} by(${[...POD_LABELS, 'namespace', ...keep]})(label_replace(${query},"workload","$1","pod","${POD_NAME}"))`;
const ofApps = (query: string, how = 'max') => `${how} by(${[...APP_LABELS, 'namespace']})(${query})`;
const perLimit = (used: string, limit: string) =>
  `${used} / on(namespace,pod,container) group_left max by(namespace,pod,container)(${limit} > 0)`;

/** What a service uses, from cAdvisor, kube-state-metrics and the usual client libraries. Shares run from 0 to 1. */
export function resourceProbes(has: Has, scope: Scope) {
  const any = builder(has, scope);
  const per = (series: string) => rate(series, scope);
  const limits = 'kube_pod_container_resource_limits';
  const [cpu, memory] = ['container_cpu_usage_seconds_total', 'container_memory_working_set_bytes'];
  const changes = (series: string) => `changes(${series}[${RESTART_WINDOW}])`;
  return {
    cpu: any(
      (of) => ofPods(per(of(cpu, REAL_CONTAINER))),
      (of) => ofApps(per(of('process_cpu_seconds_total'))),
    ),
    'cpu share': any(
      (of) => ofPods(perLimit(per(of(cpu, REAL_CONTAINER)), of(limits, 'resource="cpu"'))),
      (of) => ofApps(of('process_cpu_usage')),
    ),
    throttling: any((of) =>
      ofPods(
        `${per(of('container_cpu_cfs_throttled_periods_total'))} / ${per(of('container_cpu_cfs_periods_total'))}`,
      ),
    ),
    memory: any(
      (of) => ofPods(of(memory, REAL_CONTAINER)),
      (of) => ofApps(of('process_resident_memory_bytes')),
    ),
    'memory share': any(
      (of) => ofPods(perLimit(of(memory, REAL_CONTAINER), of(limits, 'resource="memory"'))),
      (of) => ofPods(`${of(memory, REAL_CONTAINER)} / (${of('container_spec_memory_limit_bytes')} > 0)`),
      (of) =>
        `${ofApps(of('jvm_memory_used_bytes', 'area="heap"'), 'sum')} / ${ofApps(`${of('jvm_memory_max_bytes', 'area="heap"')} > 0`, 'sum')}`,
    ),
    'disk share': any(
      (of) =>
        ofPods(`${of('container_fs_usage_bytes', REAL_CONTAINER)} / (${of('container_fs_limit_bytes')} > 0)`),
      (of) => ofApps(`1 - ${of('disk_free_bytes')} / ${of('disk_total_bytes')}`),
    ),
    restarts: any(
      (of) => ofPods(changes(of('kube_pod_container_status_restarts_total'))),
      // A deployment starts a process once.
      (of) =>
        ofApps(`${changes(of('process_start_time_seconds'))} > 1 or 0 * ${of('process_start_time_seconds')}`),
    ),
    'memory kills': any((of) => ofPods(changes(of('container_oom_events_total')))),
    up: any((of) => ofApps(of('up'), 'avg')),
  };
}

/** What says where and what a service runs, rather than how well. */
export function clusterProbes(has: Has, scope: Scope) {
  const any = builder(has, scope);
  return {
    killed: any((of) => ofPods(of('kube_pod_container_status_last_terminated_reason', 'reason="OOMKilled"'))),
    images: any((of) => ofPods(of('kube_pod_container_info'), 'max', 'image')),
    generations: any(
      (of) => ofPods(of('kube_deployment_status_observed_generation')),
      (of) => ofPods(of('kube_deployment_metadata_generation')),
    ),
    replicas: any((of) => ofPods(of('kube_deployment_spec_replicas'))),
  };
}

/** Who calls whom, as `client` and `server`. */
export function callProbe(has: Has, scope: Scope): string {
  const istio = (series: string) =>
    `label_replace(label_replace(${series},"client","$1","source_workload","(.+)"),"server","$1","destination_workload","(.+)")`;
  return builder(has, scope)(
    (of) => `group by(client,server)(${of('traces_service_graph_request_total')})`,
    (of) => `group by(client,server)(${istio(of('istio_requests_total'))})`,
  );
}

/** The machines and volumes, from node-exporter and the kubelet. Shares run from 0 to 1. */
export function machineProbes(has: Has, scope: Scope) {
  const any = builder(has, scope);
  const ofHosts = (query: string, how = 'max', ...keep: string[]) =>
    `${how} by(${['instance', 'node', 'service', 'app', ...keep]})(${query})`;
  const disks = matcher('fstype', '!~', 'tmpfs|ramfs|squashfs|erofs|iso9660');
  return {
    disk: any(
      (of) =>
        ofHosts(
          `1 - ${of('node_filesystem_avail_bytes', disks)} / ${of('node_filesystem_size_bytes')}`,
          'max',
          'mountpoint',
        ),
      (of) =>
        `max by(persistentvolumeclaim)(${of('kubelet_volume_stats_used_bytes')} / ${of('kubelet_volume_stats_capacity_bytes')})`,
    ),
    cpu: any((of) => `1 - ${ofHosts(rate(of('node_cpu_seconds_total', 'mode="idle"'), scope), 'avg')}`),
    memory: any((of) =>
      ofHosts(`1 - ${of('node_memory_MemAvailable_bytes')} / ${of('node_memory_MemTotal_bytes')}`),
    ),
    unready: any(
      (of) => `1 - max by(node)(${of('kube_node_status_condition', 'condition="Ready"', 'status="true"')})`,
    ),
  };
}

export const placementProbe = (has: Has, scope: Scope): string =>
  builder(has, scope)((of) => ofPods(of('kube_pod_info'), 'max', 'node', 'host_ip'));

/** Every metric that the probes above may read. */
export function standardMetrics(): string[] {
  const asked = new Set<string>();
  const note: Has = (metric) => Boolean(asked.add(metric));
  const scope = { matchers: [], keep: [], stepSeconds: 60 };
  for (const probes of [resourceProbes, clusterProbes, callProbe, machineProbes, placementProbe])
    probes(note, scope);
  return [...asked];
}

/** Metrics that count the same requests. */
export interface Family {
  count: string;
  time?: { metric: string; perSecond: number };
  failed?: { metric: string; matchers: string[] };
  matchers: string[];
  /** Those that may name the service. */
  labels: string[];
  /** It counts the requests that a service makes, not those that it serves. */
  isClient: boolean;
}
