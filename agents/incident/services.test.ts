import { expect, test } from 'vitest';
import { weigh } from '../analysis/diagnose/index.ts';
import { findCandidates } from '../analysis/diagnose/signals.ts';
import { describeServices } from './services.ts';

const series = (service: string, metric: string, after: number) => ({
  service,
  metric,
  points: Array.from({ length: 30 }, (_, minute): [number, number] => [
    60 * minute,
    (minute < 20 ? 1 : after) + (minute % 3) / 100,
  ]),
});

test('a service is called steady only if more is known of it than how often it is called', () => {
  const candidates = findCandidates({
    alert: { service: 'front', metric: 'latency', time: 1200 },
    series: [series('front', 'latency', 9), series('cart', 'latency', 1), series('db', 'requests', 1)],
  });
  const services = describeServices(
    ['front', 'cart', 'db', 'queue'].map((name) => [name, undefined]),
    new Map(candidates.map((each) => [each.service, each])),
    weigh(candidates),
  );
  expect(services.map(({ state }) => state)).toEqual(['shifted', 'steady', 'not seen', 'not seen']);
});
