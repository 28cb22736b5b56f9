import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../programs.ts';
import type { Usage } from './usage.ts';

export const CONNECTIONS = 32;
const ROUNDS = 3;

/** Resolves once the event is accepted, with the promise of its delivery. */
export type Send = () => Promise<{ delivered: Promise<void> }>;

export interface Contestant {
  name: string;
  /** Gets ready for this many events, which is not timed. */
  prepare(count: number): Send;
  usage(): Usage | Promise<Usage>;
}

export const rounded = (value: number): number => Number(value.toPrecision(3));

/** Events a second, from the first that is sent to the last that is delivered. */
export async function flood(send: Send, count: number): Promise<number> {
  const deliveries: Promise<void>[] = [];
  const startedAt = performance.now();
  let left = count;
  const keepSending = async () => {
    while (left-- > 0) deliveries.push((await send()).delivered);
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  await Promise.all(deliveries);
  return count / ((performance.now() - startedAt) / 1000);
}

/** The median time to a delivery, one event at a time. */
export async function medianMs(contestant: Contestant, count: number, everyMs: number): Promise<number> {
  const times: number[] = [];
  while (times.length < count) {
    const send = contestant.prepare(1);
    const startedAt = performance.now();
    await (await send()).delivered;
    times.push(performance.now() - startedAt);
    await sleep(Math.max(0, startedAt + everyMs - performance.now()));
  }
  return rounded(percentile(times, 0.5));
}

/** Gives each one's median rate, and what it used for each event. They take turns, so that a busy spell hits all. */
export async function race<Each extends Contestant>(contestants: Each[], count: number) {
  const results = contestants.map((contestant) => ({ contestant, rates: [] as number[], used: {} as Usage }));
  for (const { prepare } of contestants) await flood(prepare(count), count);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { contestant, rates, used } of results) {
      const send = contestant.prepare(count);
      const before = await contestant.usage();
      rates.push(await flood(send, count));
      for (const [name, total] of Object.entries(await contestant.usage()))
        used[name] = (used[name] ?? 0) + (total - (before[name] ?? 0)) / (ROUNDS * count);
    }
  }
  return results.map(({ contestant, rates, used }) => ({
    contestant,
    rate: rounded(percentile(rates, 0.5)),
    used: Object.fromEntries(
      Object.entries(used).flatMap(([name, each]) => (each > 0 ? [[name, rounded(each)]] : [])),
    ),
  }));
}
