import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diagnose } from './index.ts';
import { kindOf } from './metric-kinds.ts';

const ALERT = 1800;
let seed = 1;
const jitter = () => {
  seed = (seed * 48271) % 2147483647;
  return 0.95 + (0.1 * seed) / 2147483647;
};

/** Half an hour of calm and five minutes after the alert. `faults` has the levels from `since` on. */
function snapshot(faults = {}, { since = ALERT, until = ALERT + 300, ...rest }: any = {}): any {
  const usual = { latency: 0.1, client_latency: 0.05, cpu: 0.2, errors: 0, requests: 50 };
  const series = ['front', 'cart', 'stock', 'mail', 'batch'].flatMap((service) =>
    Object.entries(usual).map(([metric, level]) => ({
      service,
      metric,
      points: Array.from({ length: until / 60 + 1 }, (_, minute) => [
        minute * 60,
        jitter() * (minute * 60 >= since ? (faults[`${service} ${metric}`] ?? level) : level),
      ]),
    })),
  );
  const calls = ['front cart', 'cart stock', 'front mail'].map((call) => call.split(' '));
  return { alert: { service: 'front', metric: 'latency', time: ALERT }, series, calls, ...rest };
}
const answer = (input) => {
  const { verdict, services } = diagnose(input);
  return `${verdict} ${services[0]?.service}`;
};
const SLOW = { 'front latency': 1.1, 'cart latency': 1.1, 'stock latency': 1.1 };

it('follows slowness down the calls, and says why the callers are excused', () => {
  expect(answer(snapshot(SLOW))).toBe('likely stock');
  expect(diagnose(snapshot(SLOW)).services.find(({ service }) => service === 'cart')?.reasons).toContain(
    'but stock, which it calls, has the same trouble',
  );
});

it('with no calls known, prefers the service that also uses more', () => {
  expect(answer(snapshot({ ...SLOW, 'cart cpu': 0.9 }, { calls: undefined }))).toBe('likely cart');
});

it('is not sure among services that look alike', () => {
  expect(diagnose(snapshot(SLOW, { calls: undefined })).verdict).not.toBe('likely');
});

it('passes over a busy service on which nothing depends', () => {
  expect(answer(snapshot({ ...SLOW, 'batch cpu': 4 }))).toBe('likely stock');
});

it('finds trouble that began well before the alert, in a snapshot that ends with it', () => {
  expect(answer(snapshot(SLOW, { since: ALERT - 900, until: ALERT }))).toBe('likely stock');
});

it('suspects the way to a service whose only caller waits', () => {
  expect(answer(snapshot({ 'cart client_latency': 1 }))).toBe('possible stock');
});

it('invents no cause for a calm period, or for no data', () => {
  for (let round = 0; round < 30; round++) expect(diagnose(snapshot()).verdict).toBe('unknown');
  expect(answer(snapshot({}, { series: [] }))).toBe('unknown front');
});

it('gives the same answer whatever the names, units and order', () => {
  const original = snapshot(SLOW);
  fc.assert(
    fc.property(
      fc.string(),
      fc.integer({ min: -6, max: 9 }),
      fc.shuffledSubarray<any>(original.series, { minLength: 25 }),
      (prefix, power, order) => {
        const series = order.map(({ service, metric, points }) => ({
          service: prefix + service,
          metric,
          points: points.map(([time, value]) => [time, value * 10 ** power]),
        }));
        const calls = original.calls.map((call) => call.map((name) => prefix + name));
        const alert = { ...original.alert, service: `${prefix}front` };
        expect(answer({ alert, series, calls })).toBe(`likely ${prefix}stock`);
      },
    ),
    { seed: 1, numRuns: 20 },
  );
});

it.each(
  Object.entries({
    container_cpu_cfs_throttled_seconds_total: 'cpu',
    'jvm.heapUsed': 'memory',
    node_memory_MemAvailable_bytes: 'other',
    diskio: 'disk',
    'latency-90': 'latency',
    http_client_request_duration: 'waiting',
    http_5xx: 'errors',
    Availability: 'success',
    workload: 'traffic',
  }),
)('takes %s for %s', (metric, kind) => expect(kindOf(metric)).toBe(kind));
