import { expect, test } from 'vitest';
import { createLog } from '../log.ts';
import { Chores } from './chores.ts';
import { Leadership, type Term } from './leadership.ts';

test('a hub leads again after a break, though a duty of its last term never ended', async () => {
  let isHeld = true;
  const terms: Term[] = [];
  const lease = { async claim() {}, isHeld: () => isHeld, async release() {} };
  async function duty(term: Term) {
    if (terms.push(term) === 1) await new Promise(() => {});
    await new Promise((resolve) => term.ending.addEventListener('abort', resolve));
  }
  const log = createLog('silent');
  const leadership = new Leadership(lease, duty, { log, chores: new Chores(log) });
  leadership.start();
  await expect.poll(() => terms).toHaveLength(1);

  isHeld = false;
  await expect.poll(() => terms[0].over.aborted).toBe(true);
  isHeld = true;

  await expect.poll(() => terms).toHaveLength(2);
  expect(() => terms[0].assertHeld()).toThrow('no longer leads');
  expect(() => terms[1].assertHeld()).not.toThrow();
  await leadership.stop();
});
