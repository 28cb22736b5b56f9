/** Made-up series in the shapes of Micrometer, OpenTelemetry, cAdvisor, kube-state-metrics, node-exporter and Tempo. */

const USUAL = {
  rate: 20,
  latency: 0.05,
  errors: 0,
  throttled: 0.01,
  memory: 0.4,
  restarts: 0,
  disk: 0.5,
  nodeCpu: 0.3,
  image: 1,
  generation: 1,
  replicas: 2,
};
export type Levels = Partial<typeof USUAL>;

export interface Cluster {
  env: string;
  services: string[];
  calls?: string[][];
  /** Epoch seconds. */
  end: number;
  /** What differs from the usual, so many minutes before the end. Each service has pods 0 and 1, on nodes of their own. */
  at(service: string, pod: number, minutesAgo: number): Levels | false | undefined;
}

const [STEP, MINUTES] = [30, 75];

export function clusterLines({ env, services, calls = [], end, at }: Cluster): string[] {
  const times = Array.from(
    { length: (MINUTES * 60) / STEP + 1 },
    (_, index) => end - MINUTES * 60 + index * STEP,
  );
  const lines: string[] = [];
  let seed = 7;
  const jitter = () => {
    seed = (seed * 48271) % 2147483647;
    return 0.9 + (0.2 * seed) / 2147483647;
  };
  function gauge(name: string, labels: object, values: (number | undefined)[]) {
    const pairs = Object.entries({ env, ...labels }).map(([label, value]) => `${label}="${value}"`);
    for (const [index, value] of values.entries())
      if (value !== undefined) lines.push(`${name}{${pairs}} ${value} ${times[index]}`);
  }
  function counter(name: string, labels: object, rates: number[]) {
    let total = 0;
    gauge(
      name,
      labels,
      rates.map((rate) => (total += rate * STEP)),
    );
  }

  for (const [client, server] of calls)
    counter(
      'traces_service_graph_request_total',
      { client, server },
      times.map(() => 1),
    );
  for (const [place, service] of services.entries())
    for (const number of [0, 1]) {
      const levels = times.map((time) => ({ ...USUAL, ...at(service, number, (end - time) / 60) }));
      const of = (read: (each: typeof USUAL) => any) => levels.map(read);
      const [pod, node] = [`${service}-5d8f7c9b4-abcd${number}`, `node-${service}-${number}`];
      const [name, status, label] =
        place % 2
          ? ['http_server_requests_seconds', 'status', 'application']
          : ['http_server_request_duration_seconds', 'http_response_status_code', 'service_name'];
      for (const code of [200, 500]) {
        const labels = { [label]: service, job: 'pods', namespace: 'shop', pod, [status]: code };
        const rates = of(({ rate, errors }) => rate * jitter() * (code === 500 ? errors : 1 - errors));
        counter(`${name}_count`, labels, rates);
        counter(
          `${name}_sum`,
          labels,
          rates.map((rate, index) => rate * levels[index].latency * jitter()),
        );
      }

      const container = { namespace: 'shop', pod, container: 'app', service: 'kubelet', job: 'kubelet' };
      const state = { ...container, service: 'kube-state-metrics', job: 'kube-state-metrics' };
      counter(
        'container_cpu_usage_seconds_total',
        container,
        of(({ throttled }) => (0.2 + throttled) * jitter()),
      );
      counter(
        'container_cpu_cfs_periods_total',
        container,
        of(() => 10),
      );
      counter(
        'container_cpu_cfs_throttled_periods_total',
        container,
        of(({ throttled }) => 10 * throttled),
      );
      gauge(
        'container_memory_working_set_bytes',
        container,
        of(({ memory }) => memory * 1e9),
      );
      gauge(
        'kube_pod_container_resource_limits',
        { ...state, resource: 'memory' },
        of(() => 1e9),
      );
      gauge(
        'kube_pod_container_status_restarts_total',
        state,
        of(({ restarts }) => restarts),
      );
      gauge(
        'kube_pod_container_status_last_terminated_reason',
        { ...state, reason: 'OOMKilled' },
        of(({ restarts }) => (restarts ? 1 : undefined)),
      );
      gauge(
        'kube_pod_info',
        { ...state, node },
        of(() => 1),
      );
      for (const tag of [1, 2])
        gauge(
          'kube_pod_container_info',
          { ...state, image: `acme/${service}:1.${tag}` },
          of(({ image }) => (image === tag ? 1 : undefined)),
        );
      if (number === 0) {
        gauge(
          'kube_deployment_status_observed_generation',
          { deployment: service },
          of(({ generation }) => generation),
        );
        gauge(
          'kube_deployment_spec_replicas',
          { deployment: service },
          of(({ replicas }) => replicas),
        );
      }

      const host = { instance: `${node}:9100`, job: 'node' };
      gauge(
        'node_filesystem_size_bytes',
        { ...host, mountpoint: '/data' },
        of(() => 1e9),
      );
      gauge(
        'node_filesystem_avail_bytes',
        { ...host, mountpoint: '/data' },
        of(({ disk }) => (1 - disk) * 1e9),
      );
      counter(
        'node_cpu_seconds_total',
        { ...host, mode: 'idle' },
        of(({ nodeCpu }) => 1 - nodeCpu),
      );
    }
  return lines;
}
