import { expect, test } from 'vitest';
import { Chores } from '../../basics/chores.ts';
import { createLog } from '../../basics/log.ts';
import { fired } from '../../basics/pause.ts';
import { Ownership } from './ownership.ts';
import { LEAD, type Member } from './shares.ts';
import type { Term } from './term.ts';

const log = createLog('silent');

/** Hubs that agree at once, and work on the shares `a` to `c`. */
function cluster(perform: (share: string, term: Term, hub: string) => Promise<unknown>) {
  let members: Member[] = [];
  return (id: string, isHeld = () => true) => {
    const leases = { id, renew: async (change) => (members = change(members)), isHeld };
    const ownership = new Ownership(leases, new Chores(log), log);
    ownership.start({
      isAble: () => true,
      shares: () => ['a', 'b', 'c'],
      perform: async (share, term) => void (await perform(share, term, id)),
    });
    return ownership;
  };
}

test('a share moves to a new hub, and back when that stops, only once the work in hand has finished', async () => {
  const working = new Map<string, string>();
  const overlaps: string[] = [];
  const start = cluster(async (share, term, hub) => {
    if (working.has(share)) overlaps.push(share);
    working.set(share, hub);
    await fired(term.ending);
    await new Promise((resolve) => setTimeout(resolve, 700));
    working.delete(share);
  });
  const holders = () => [LEAD, 'a', 'b', 'c'].map((share) => working.get(share));
  const first = start('first');
  await expect.poll(holders).toEqual(['first', 'first', 'first', 'first']);

  const second = start('second');
  await expect.poll(holders).toEqual(['first', 'first', 'second', 'second']);
  await second.stop();
  await expect.poll(holders).toEqual(['first', 'first', 'first', 'first']);

  await first.stop();
  expect(overlaps).toEqual([]);
});

test('a hub takes a share up again after a break, though the work of its last term never ended', async () => {
  let isHeld = true;
  const terms: Term[] = [];
  const ownership = cluster(async (share, term) => {
    if (share === LEAD && terms.push(term) === 1) await new Promise(() => {});
    await fired(term.ending);
  })('only', () => isHeld);
  await expect.poll(() => terms).toHaveLength(1);

  isHeld = false;
  await expect.poll(() => terms[0].over.aborted).toBe(true);
  isHeld = true;

  await expect.poll(() => terms).toHaveLength(2);
  expect(() => terms[0].assertHeld()).toThrow('handed the work on');
  expect(() => terms[1].assertHeld()).not.toThrow();
  await ownership.stop();
});
