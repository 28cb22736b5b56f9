import { spawn } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { supervise } from './supervisor.ts';

test('a restart that throws is tried again', async () => {
  const start = vi.fn(() => spawn('true'));
  const reasons: string[] = [];
  const supervised = supervise(start, (reason) => reasons.push(reason));
  start.mockImplementationOnce(() => {
    throw new Error('spawn ENOMEM');
  });

  await expect.poll(() => reasons.slice(0, 3)).toEqual(['exit status 0', 'spawn ENOMEM', 'exit status 0']);
  await supervised.stop();
});
