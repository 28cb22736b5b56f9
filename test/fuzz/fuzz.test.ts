/** A few mutants for each parser. With FUZZ_SECONDS it goes on for that long with each, and also fails on a slow input. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadInput, Refused, UsageError } from '../../schemas/errors.ts';
import { mutantsOf } from './mutate.ts';
import { PARSERS } from './parsers.ts';

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

const effort = SECONDS ? { numRuns: Infinity, interruptAfterTimeLimit: SECONDS * 1000 } : { numRuns: 60 };
const allowedCpuMs = ({ length }: string) => Math.max(1000, length / 100);
const isRefusal = (error: unknown) => [BadInput, Refused, UsageError].some((kind) => error instanceof kind);
/** Names a flood by its part, so that a failing input can be read. */
const shortened = (text: string) =>
  JSON.stringify(text.replace(/(.{1,60}?)\1{100,}/gs, '«$1 …»').slice(0, 2000));

test.each(Object.entries(PARSERS))(
  '%s is read, or refused with a reason',
  async (_, { seeds, read }) => {
    for (const seed of seeds) await read(seed);

    const survives = fc.asyncProperty(mutantsOf(seeds), async (text) => {
      const before = process.cpuUsage();
      try {
        await read(text);
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
      if (SECONDS) expect(process.cpuUsage(before).user / 1000).toBeLessThan(allowedCpuMs(text));
    });
    const run = await fc.check(survives, { ...effort, seed: SEED, endOnFailure: true });
    expect(
      run.counterexample && shortened(run.counterexample[0]),
      String((run.errorInstance as Error)?.stack).slice(0, 1000),
    ).toBeNull();
  },
  300_000 + SECONDS * 1000,
);
