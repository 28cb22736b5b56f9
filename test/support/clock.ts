import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { TestHub } from './hub.ts';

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
  const source = `import { readFileSync } from 'node:fs';
    let wrongBy = ${ms};
    process.on('SIGUSR2', () => (wrongBy = Number(readFileSync('wrong-by', 'utf8'))));
    const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...given) { given.length ? super(...given) : super(Real.now() + wrongBy); }
      static now() { return Real.now() + wrongBy; }
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(source)}` };
}

/** Changes how wrong the date is of a running hub that was started with `wrongDate`. */
export function setDateWrong(hub: TestHub, ms: number) {
  writeFileSync(join(hub.dir, 'wrong-by'), String(ms));
  hub.process?.kill('SIGUSR2');
}
