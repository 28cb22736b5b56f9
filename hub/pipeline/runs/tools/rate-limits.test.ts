import { afterEach, expect, test, vi } from 'vitest';
import { RateLimits } from './rate-limits.ts';

afterEach(() => vi.restoreAllMocks());

test("a tool's limit holds for each project apart, and is earned back with time", async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1000);
  const limits = new RateLimits();
  const call = (tool: string, name: string, signal = new AbortController().signal) =>
    limits.awaitTurn(tool, { callsPerMinute: 2 } as any, { project: { name } as any, signal });

  await Promise.all([call('a', 'shop'), call('a', 'shop'), call('a', 'bank'), call('b', 'shop')]);
  await expect(call('a', 'shop')).rejects.toMatchObject({
    message: 'a is limited to 2 calls a minute in a project',
    retryAfterMs: 30_000,
  });

  // Its turn is 5 seconds off, so it waits until it is given up.
  clock.mockReturnValue(26_000);
  await expect(call('a', 'shop', AbortSignal.timeout(10))).rejects.toThrow('aborted');
  clock.mockReturnValue(61_000);
  await expect(call('a', 'shop')).resolves.toBeUndefined();
});
