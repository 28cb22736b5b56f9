/** How work is divided among hubs. A share is one project's runs and replies, or one of the two below. */
import { z } from 'zod';

/** The jobs that one hub does for all, such as sealing. */
export const LEAD = '*';
const NO_PROJECT = '_';

export const shareOf = (project: string | undefined): string => project ?? NO_PROJECT;
export const projectOf = (share: string): string | undefined => (share === NO_PROJECT ? undefined : share);

export const Member = z.object({
  id: z.string(),
  host: z.string(),
  shares: z.array(z.string()),
  leaving: z.boolean(),
});
export type Member = z.infer<typeof Member>;

const staying = (members: Member[]) => members.filter(({ leaving }) => !leaving);

/** Gives each share that nobody holds to the hub that has the fewest. It never takes one away. */
export function assign(members: Member[], shares: string[]): Member[] {
  const held = new Set(members.flatMap((member) => member.shares));
  const next = structuredClone(members);
  for (const share of new Set(shares)) {
    if (held.has(share)) continue;
    const [lightest] = staying(next).sort((a, b) => a.shares.length - b.shares.length);
    lightest?.shares.push(share);
  }
  return next;
}

/** What a hub should hand on to even out the load. Those that it got last go first, so mirrors stay where they are. */
export function surplusOf({ shares }: Member, members: Member[]): string[] {
  const loads = staying(members).map((member) => member.shares.length);
  if (shares.length - Math.min(...loads) < 2) return [];
  const fair = Math.ceil(loads.reduce((sum, load) => sum + load, 0) / loads.length);
  return shares.filter((share) => share !== LEAD).slice(-Math.max(1, shares.length - fair));
}
