import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { type Cluster, clusterLines } from '../support/cluster-metrics.ts';
import { recordsOf } from '../support/hub.ts';
import { prometheusHolding } from '../support/prometheus.ts';
import { shopHub } from '../support/shop-hub.ts';

/** Fixed, because the agent rounds its periods by the clock, so that the time of day decides which samples it reads. */
const end = Date.parse('2026-03-01T10:00:00Z') / 1000;
const ago = (minutes: number) => (end - 60 * minutes) * 1000;
/** Every trouble begins this many minutes before the end. */
const ONSET = 12;

/** These services are slow, and the last of them shows `more` too. */
const slow =
  (names: string[], more = (_pod: number, _minutes: number): object | false => ({})): Cluster['at'] =>
  (service, pod, minutesAgo) => {
    const extra = service === names.at(-1) ? more(pod, ONSET - minutesAgo) : {};
    return minutesAgo < ONSET && names.includes(service) && extra && { latency: 1.2, ...extra };
  };
const rolledOut =
  (changes: object): Cluster['at'] =>
  (service, pod, minutesAgo) =>
    service === 'front' &&
    minutesAgo < ONSET + 2 && { ...changes, ...slow(['front'])(service, pod, minutesAgo) };

/** What the metrics show, the guilty release if there is one, and the answer. An innocent release comes with each. */
const SCENARIOS: Record<string, { at: Cluster['at']; guilty?: string[]; innocent?: string; answer: RegExp }> =
  {
    own: {
      at: slow(['front']),
      guilty: ['front', 'Load each item by itself'],
      innocent: 'cart',
      answer: /likely caused by the deployment of front `v2`/,
    },
    near: {
      at: slow(['front', 'cart']),
      guilty: ['cart', 'Drop an unused index'],
      answer: /likely caused by the deployment of cart `v2`/,
    },
    far: {
      at: slow(['front', 'cart', 'stock']),
      guilty: ['stock', 'Drop an unused index'],
      answer: /likely caused by the deployment of stock `v2`/,
    },
    hidden: {
      at: slow(['front', 'cart', 'pay']),
      guilty: ['pay', 'Confidential merger'],
      answer: /likely caused by the deployment of pay$/,
    },
    partly: {
      at: (service, _, minutesAgo) =>
        minutesAgo < ONSET &&
        { front: { errors: 0.5, disk: 1, latency: 1.2 }, cart: { latency: 0.3 } }[service],
      answer: /the disk of `node-front-\d` is full/,
    },
    outage: { at: slow(['front', 'cart']), answer: /the trouble began in cart/ },
    traffic: {
      at: slow(['front'], () => ({ rate: 180, throttled: 0.6 })),
      // Ninefold, but the samples jitter by a tenth.
      answer: /traffic to front rose [89](\.\d)?-fold/,
    },
    throttled: {
      at: slow(['front', 'cart'], () => ({ throttled: 0.6 })),
      answer: /cart's CPU is throttled$/,
    },
    killed: {
      at: slow(['front'], (_, minutes) => ({ restarts: Math.ceil(minutes / 3) })),
      innocent: 'mail',
      answer: /front is killed for memory$/,
    },
    leak: {
      at: slow(['front'], (_, minutes) => ({ restarts: Math.ceil(minutes / 3) })),
      guilty: ['front', 'Cache every page'],
      innocent: 'mail',
      answer: /killed for memory, likely caused by the deployment of front/,
    },
    disk: { at: slow(['front'], () => ({ disk: 1 })), answer: /the disk of `node-front-\d` is full/ },
    pod: {
      at: slow(['front'], (pod) => pod === 1 && {}),
      answer: /one instance of front is bad \(`front-5d8f7c9b4-abcd1`\)/,
    },
    node: {
      at: slow(['front'], (pod) => pod === 1 && { nodeCpu: 0.99 }),
      answer: /the node `node-front-1` is short of CPU/,
    },
    rollout: {
      at: rolledOut({ image: 2, generation: 2 }),
      innocent: 'mail',
      answer: /likely caused by the deployment of front `1.2`/,
    },
    scaled: {
      at: rolledOut({ replicas: 4, generation: 2 }),
      innocent: 'mail',
      answer: /cause unknown|no recent change/,
    },
  };
const SERVICES = ['front', 'cart', 'stock', 'pay', 'mail'];
const MANY = ['front', ...Array.from({ length: 199 }, (_, index) => `part${index + 1}`)];

function latencyAlert(env: string) {
  const body: any = alert('Slow', {
    labels: { service: 'front', env },
    startsAt: new Date(ago(4)).toISOString(),
  });
  const total = (part) =>
    `sum by(service_name)(rate(http_server_request_duration_seconds_${part}{env="${env}"}[2m]))`;
  const query = `label_replace(${total('sum')} / ${total('count')}, "service", "$1", "service_name", "(.*)") > 0.5`;
  body.alerts[0].generatorURL = `/graph?${new URLSearchParams({ 'g0.expr': query })}`;
  return body;
}

/** A thread or a process, such as git, may end after it was listed. */
function unlessGone(measure: () => number): number {
  try {
    return measure();
  } catch (error: any) {
    if (['ENOENT', 'ESRCH'].includes(error.code)) return 0;
    throw error;
  }
}

/** Milliseconds, of the hubs, their agents, NATS and Prometheus. */
function cpuOfChildren(pid: number | string): number {
  const sumOver = (ids: string[], measure: (id: string) => number) =>
    ids.reduce((sum, id) => sum + unlessGone(() => measure(id)), 0);
  return sumOver(readdirSync(`/proc/${pid}/task`), (task) =>
    sumOver(readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [], (child) => {
      const [user, system] = readFileSync(`/proc/${child}/stat`, 'utf8')
        .replace(/.*\) /, '')
        .split(' ')
        .slice(11);
      return 10 * (Number(user) + Number(system)) + cpuOfChildren(child);
    }),
  );
}

let shop: Awaited<ReturnType<typeof shopHub>>;
const traces: Record<string, any> = {};
const reportIn = (trace) => recordsOf(trace, 'report')[0].report;

beforeAll(async () => {
  const lines = Object.entries(SCENARIOS).flatMap(([env, { at }]) =>
    clusterLines({ env, services: SERVICES, end, at }),
  );
  shop = await shopHub(await prometheusHolding(lines));
});

test.each(Object.entries(SCENARIOS))('%s', async (env, { guilty, innocent = 'front', answer }) => {
  await shop.release(env, innocent, ago(ONSET + 1), 'Round the prices');
  const commit = guilty && (await shop.release(env, guilty[0], ago(ONSET + 2), guilty[1]));
  traces[env] = await shop.hub.send('alerts', latencyAlert(env));
  const report = reportIn(traces[env]);

  expect(report.title).toMatch(answer);
  expect(report.suspects.map((each) => each.commit)).toEqual(commit && env !== 'hidden' ? [commit] : []);
  expect(/roll back/.test(JSON.stringify(report))).toBe(Boolean(guilty) || env === 'rollout');
});

test('names the alerting service’s owners first, and what was ruled out', () => {
  const { findings, evidence } = reportIn(traces.far);
  expect(findings.map(({ message }) => message)).toEqual([
    expect.stringContaining('roll back to stock `v1`'),
    'Owners of front: `@acme/front`.',
    'Owners of stock: `@acme/stock`.',
  ]);
  const { rows } = evidence.find(({ title }) => title.startsWith('Explanations')).table;
  expect(rows.filter(([, finding]) => finding === 'ruled out')).toHaveLength(7);
});

test('its workings have each service that was followed, and the one that was weighed', () => {
  const [far] = reportIn(traces.far).workings.incidents;
  expect(far.services.map(({ caller, name, state }) => [caller, name, state])).toEqual([
    [undefined, 'front', 'shifted'],
    ['front', 'cart', 'shifted'],
    ['cart', 'stock', 'shifted'],
    ['cart', 'pay', 'steady'],
  ]);
  expect(far.weighed).toMatchObject([{ service: 'stock' }]);
  expect(far.weighed[0].explanations[0]).toMatchObject({ name: 'release', state: 'likely' });
});

test('an alert on the dependency itself has the same cause', async () => {
  const body = alert('StockSlow', {
    labels: { service: 'stock', env: 'far' },
    startsAt: new Date(ago(6)).toISOString(),
  });
  const { cause } = reportIn(await shop.hub.send('alerts', body));
  expect(cause.service).toBe('stock');
  expect(reportIn(traces.far).cause).toEqual({ ...cause, project: 'warehouse' });
});

test('keeps out of a trace all about a project that reports elsewhere', () => {
  expect(JSON.stringify(traces.hidden)).not.toContain('Confidential');
  expect(JSON.stringify(reportIn(traces.hidden))).not.toContain('@acme/pay');
});

test('a trace replays, and saves a snapshot that gives the same service', async () => {
  const { trace_id } = traces.far;
  expect((await shop.hub.cli('trace', 'replay', trace_id, '--json')).json).toMatchObject({ identical: true });
  expect(await shop.hub.cli('trace', 'snapshot', trace_id, '--out', 'saved.json.gz')).toMatchObject({
    status: 0,
  });
  const { json } = await shop.hub.cli('diagnose', 'saved.json.gz', '--json');
  expect([json.verdict, json.services[0].service]).toEqual(['likely', 'stock']);
});

test('follows Tempo’s graph through 200 services, with a bounded number of queries', async () => {
  const calls = MANY.slice(1).map((service, index) => [MANY[Math.floor(index / 4)], service]);
  const at = slow(['front', 'part2', 'part10', 'part42'], () => ({ throttled: 0.6 }));
  const { hub } = await shopHub(
    await prometheusHolding(clusterLines({ env: 'many', services: MANY, calls, end, at })),
  );
  await hub.send('alerts', alert('LoadsTheAgent', { labels: { service: 'mail', env: 'none' } }));

  const before = cpuOfChildren(process.pid);
  const trace = await hub.send('alerts', latencyAlert('many'));
  const cpu = cpuOfChildren(process.pid) - before;
  expect(reportIn(trace).title).toContain("part42's CPU is throttled");
  const [{ services, services_left_out }] = reportIn(trace).workings.incidents;
  expect(services).toContainEqual(expect.objectContaining({ name: 'part42', caller: 'part10' }));
  expect(services.length).toBeLessThan(50);
  expect(services.length + services_left_out).toBeGreaterThanOrEqual(MANY.length);
  const queries = recordsOf(trace, 'call').filter(({ tool }) => tool === 'query_metrics');
  expect(queries.length).toBeLessThanOrEqual(35);
  const [began, ended] = ['dispatch', 'report'].map((kind) => Date.parse(recordsOf(trace, kind)[0].time));
  console.info(`200 services: ${queries.length} queries, ${ended - began} ms, ${cpu} ms of CPU`);
});
