import { mostOf, sumOf } from '../ranking.ts';
import type { Calls } from './calls.ts';
import { among, type Observed, strengthOf } from './observe.ts';

/** The share of calls that must be slow to move a metric: a hundredth for a 99th percentile. */
const reachOf = (metric: string) => 1 - Number(`0.${/(?:p|[-_])(\d\d+)/i.exec(metric)?.[1] ?? 9999}`);

/**
 * A slow network, or a service that measures nothing, shows only in its callers: they wait longer for their calls,
 * and no callee admits to being slower. Gives, from 0 to 1, how well a slow way to a service would fit those waits.
 */
export function slowLinks(observed: Map<string, Observed>, calls: Calls): (service: string) => number {
  const trafficOf = (service: string) => among(observed.get(service)?.shifts ?? [], ['traffic'])?.before || 1;
  const demand = new Map(
    [...observed.keys()].map((service) => [service, sumOf(calls.callersOf(service), trafficOf)]),
  );
  // Only each service's total is known, so it is divided among its callers by their own traffic.
  const flow = (callee: string) => trafficOf(callee) / (demand.get(callee) ?? Number.POSITIVE_INFINITY);

  const waitsOf = new Map(
    [...observed.values()].map(({ service, shifts }) => {
      const callees = calls.calleesOf(service);
      const admitted = mostOf(callees, (callee) => strengthOf(observed.get(callee)?.outer));
      const flows = sumOf(callees, flow);
      const waits = shifts
        .filter(({ kind }) => kind === 'waiting' && callees.length > 0)
        .map(({ metric, strength }) => ({
          flowNeeded: reachOf(metric) * flows,
          strength: Math.max(0, strength - admitted / 2),
        }));
      return [service, waits];
    }),
  );
  const all = Math.sqrt(sumOf([...waitsOf.values()].flat(), ({ strength }) => strength ** 2));

  return (service) => {
    const expected = calls
      .callersOf(service)
      .flatMap((caller) => waitsOf.get(caller) ?? [])
      .map(({ flowNeeded, strength }) => ({ strength, move: Math.min(1, flow(service) / flowNeeded) ** 2 }));
    const length = Math.hypot(...expected.map(({ move }) => move));
    const fit = sumOf(expected, ({ strength, move }) => strength * move) / (length * all);
    return fit ** 3 * Math.min(1, all) || 0;
  };
}
