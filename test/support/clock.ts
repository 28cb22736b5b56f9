import { onTestFinished, vi } from 'vitest';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** Changes the date alone, as a wrong clock does, for the rest of the test. It stands still there. */
export function jumpDate(ms: number) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => void vi.useRealTimers());
}

let passed = 0;
const sinceStart = performance.now.bind(performance);

/** Lets time really pass for the hubs in this process. Timers run as usual. */
export function passTime(ms: number) {
  jumpDate(ms);
  passed += ms;
  vi.spyOn(performance, 'now').mockImplementation(() => sinceStart() + passed);
}

/** The environment of a hub whose date is wrong by this much. Its NATS server keeps the machine's. */
export function wrongDate(ms: number) {
  const source = `const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...given) { given.length ? super(...given) : super(Real.now() + ${ms}); }
      static now() { return Real.now() + ${ms}; }
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(source)}` };
}
