import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign, LEAD, type Member, surplusOf } from './shares.ts';

const hub = (id: number): Member => ({ id: String(id), host: '', shares: [], leaving: false });

function settle(start: Member[], shares: string[]): Member[] {
  let members = assign(start, shares);
  for (let round = 0; round < 50; round++) {
    const surplus = members.flatMap((member) => surplusOf(member, members));
    if (surplus.length === 0) return members;
    const kept = members.map((each) => ({
      ...each,
      shares: each.shares.filter((one) => !surplus.includes(one)),
    }));
    members = assign(kept, shares);
  }
  throw new Error('the hubs hand shares on for ever');
}

test('however hubs come and go, each share has one holder, loads are even, and a loss moves only its own shares', () => {
  const changes = fc.array(fc.oneof(fc.constant('join' as const), fc.nat()), { maxLength: 15 });
  const property = fc.property(fc.nat(60), changes, (projects, steps) => {
    const shares = [LEAD, ...Array.from({ length: projects }, (_, n) => `p${n}`)];
    let members = settle([hub(-1)], shares);
    for (const [id, step] of steps.entries()) {
      if (step !== 'join' && members.length === 1) continue;
      const left = step === 'join' ? [...members, hub(id)] : members.toSpliced(step % members.length, 1);
      members = settle(left, shares);

      expect(members.flatMap((member) => member.shares).sort()).toEqual(shares.toSorted());
      const loads = members.map((member) => member.shares.length);
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
      if (step === 'join') continue;
      for (const [place, before] of left.entries())
        expect(members[place].shares).toEqual(expect.arrayContaining(before.shares));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a hub that is leaving gets nothing new', () => {
  const members = assign([{ ...hub(1), leaving: true }, hub(2)], ['a', 'b']);
  expect(members.map(({ shares }) => shares)).toEqual([[], ['a', 'b']]);
});
