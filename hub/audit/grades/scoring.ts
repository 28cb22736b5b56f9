import type { Chores } from '../../basics/chores.ts';
import { pause } from '../../basics/pause.ts';
import type { Background } from '../../queue/background.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { type Parts, Scorer } from './scorer.ts';

const EVERY_MS = 1000;
/** After each piece of work it rests this many times as long, which leaves a busy hub to its events. */
const REST = 9;
const LONGEST_REST_MS = 1000;

/** Keeps the scorer at work on every hub. */
export function scoring(parts: Parts & { chores: Chores }, history: TestHistory): Background {
  const scorer = new Scorer(parts, history);
  const closing = new AbortController();
  let working: Promise<unknown> | undefined;

  function repeat(name: string, step: () => Promise<boolean>): Promise<void> {
    async function run() {
      for (let began = performance.now(); await step(); began = performance.now()) {
        const restMs = Math.min(REST * (performance.now() - began), LONGEST_REST_MS);
        if (!(await pause(restMs, closing.signal))) return;
      }
    }
    return parts.chores.repeat({ name, everyMs: EVERY_MS, run }, closing.signal);
  }

  return {
    start() {
      parts.index.on('label', scorer.hear);
      working = Promise.all([
        repeat('score answers', () => scorer.scoreNext()),
        repeat('read older reports', () => scorer.readSome()),
      ]);
    },
    async close() {
      closing.abort();
      await working;
    },
  };
}
