import { z } from 'zod';

/** A connection, project or route, as one config describes it. */
export interface Described {
  name: string;
  /** What it is for. Two that share none of these are different things. */
  essentials: string[];
  /** Its other settings, which only tell apart several that are alike. */
  details: string[];
}

export const Known = z.object({
  id: z.string().describe('What stored things are filed under: its first name, unless another had that'),
  names: z.array(z.string()).describe('The latest comes first'),
  essentials: z.array(z.string()).describe('Empty once it has left the config'),
  details: z.array(z.string()),
});
export type Known = z.infer<typeof Known>;

const shared = (a: string[], b: string[]) => a.filter((each) => b.includes(each)).length;

/** Which known thing each name stands for: the one that has or had the name, or else the likest of those that just left. */
function pair(known: Known[], described: Described[]): Map<Described, Known> {
  const offers = described.flatMap((now) =>
    known.flatMap((before) => {
      const age = before.names.indexOf(now.name);
      const essentials = shared(now.essentials, before.essentials);
      if (age < 0 && essentials === 0) return [];
      const likeness = essentials + shared(now.details, before.details) / (now.details.length + 1);
      return { now, before, age: age < 0 ? Number.MAX_SAFE_INTEGER : age, likeness };
    }),
  );
  const pairs = new Map<Described, Known>();
  const taken = new Set<Known>();
  for (const { now, before } of offers.sort((a, b) => a.age - b.age || b.likeness - a.likeness)) {
    if (pairs.has(now) || taken.has(before)) continue;
    pairs.set(now, before);
    taken.add(before);
  }
  return pairs;
}

/** What is known once a config has been seen. */
export function recognise(known: Known[], described: Described[]): Known[] {
  const pairs = pair(known, described);
  const inUse = new Set(described.map(({ name }) => name));
  const formerNames = (before: Known | undefined) => before?.names.filter((name) => !inUse.has(name)) ?? [];
  // No name has this sign, and a key of the state may.
  const freeId = (id: string): string => (known.some((each) => each.id === id) ? freeId(`${id}=`) : id);

  const present = described.map((now) => {
    const { name, ...traits } = now;
    const before = pairs.get(now);
    return { id: before?.id ?? freeId(name), names: [name, ...formerNames(before)], ...traits };
  });
  // One that only ever had its own name needs no remembering.
  const absent = known
    .filter(({ id, names }) => !present.some((each) => each.id === id) && names.some((name) => name !== id))
    .map((before) => ({ id: before.id, names: formerNames(before), essentials: [], details: [] }));
  return [...present, ...absent];
}
