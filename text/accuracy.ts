import type { Counts, Figure } from '../schemas/api/accuracy.ts';

export type Facet = 'agent' | 'verdict' | 'project';

export const totalOf = (counts: Counts[]): Counts => ({
  right: counts.reduce((sum, { right }) => sum + right, 0),
  wrong: counts.reduce((sum, { wrong }) => sum + wrong, 0),
  unknown: counts.reduce((sum, { unknown }) => sum + unknown, 0),
});

/** Adds up the figures that agree in these facets, and sorts the sums by them. */
export function sumsBy<By extends Facet>(figures: Figure[], facets: By[]): (Counts & Pick<Figure, By>)[] {
  const groups = new Map<string, [Figure, ...Figure[]]>();
  for (const figure of figures) {
    const key = facets.map((facet) => figure[facet] ?? '').join('\n');
    if (!groups.get(key)?.push(figure)) groups.set(key, [figure]);
  }
  const facetsOf = (figure: Figure) =>
    Object.fromEntries(facets.map((facet) => [facet, figure[facet]])) as Pick<Figure, By>;
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => ({ ...facetsOf(group[0]), ...totalOf(group) }));
}

/** "90% of 40". Unknown answers are left out, and it is rounded down, so that 100% means none wrong. */
export function shareRight({ right, wrong }: Counts): string {
  const known = right + wrong;
  return known === 0 ? '–' : `${Math.floor((100 * right) / known)}% of ${known.toLocaleString('en')}`;
}
