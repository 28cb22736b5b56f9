import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Turns } from '../../basics/turns.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State, StateTable } from '../../store/state/state.ts';

export const TEN_MINUTES = 600_000;
export const HOUR = 3_600_000;

/** A backlog is worked off only roughly in order, so the windows around the one in use are kept too. */
const WINDOWS_KEPT = 8;

const Window = z.object({
  opened: z.number().describe('The first time that was counted, which names the window'),
  earliest: z.number(),
  latest: z.number(),
  used: z.number(),
});
type Window = z.infer<typeof Window>;
/** The one that was used last comes first. */
const Windows = z.array(Window);

export const quotaTable = (state: State) => state.table('quotas', Windows);

export interface Quota {
  /** What is counted. */
  of: string[];
  limit: number;
  windowMs: number;
}

export interface Full<Each extends Quota> {
  quota: Each;
  /** When it opens again. */
  until: number;
  /** Names the first quota's window. */
  window: number;
}

/** The window that the time falls in, with the time counted, and then the others. No window outgrows its length. */
function counting(windows: Window[], time: number, { windowMs }: Quota): [Window, ...Window[]] {
  const stretched = (window: Window): Window => ({
    ...window,
    earliest: Math.min(window.earliest, time),
    latest: Math.max(window.latest, time),
    used: window.used + 1,
  });
  const own = windows.find((each) => stretched(each).latest - stretched(each).earliest < windowMs);
  const others = windows.filter((each) => each !== own).slice(0, WINDOWS_KEPT - 1);
  return [own ? stretched(own) : { opened: time, earliest: time, latest: time, used: 1 }, ...others];
}

/** Counts in windows that survive a restart. Only a project's owner counts its work, so each term may keep its own copy. */
export class Quotas {
  readonly #table: StateTable<typeof Windows>;
  readonly #known = new LRUCache<string, Window[]>({ maxSize: 2000, sizeCalculation: () => 1 });
  readonly #turns = new Turns();

  constructor(private readonly parts: { keyring: Keyring; state: State }) {
    this.#table = quotaTable(parts.state);
  }

  /** Counts something that happened at `time` against each quota, or against none if one of them is used up. */
  take<Each extends Quota>(time: number, first: Each, ...others: Each[]): Promise<Full<Each> | undefined> {
    return this.#turns.take(this.#nameOf(first), async () => {
      const counted: [string, Window[]][] = [];
      let window: number | undefined;
      for (const quota of [first, ...others]) {
        const name = this.#nameOf(quota);
        const windows = counting(await this.#windowsOf(name), time, quota);
        const [{ opened, earliest, used }] = windows;
        // With nothing counted in it, a window is not stored, so the clock has to name it.
        window ??= used > 1 ? opened : time - (time % quota.windowMs);
        // What arrived while the clock was ahead waits no longer than anything else.
        const until = Math.min(earliest, Date.now()) + quota.windowMs;
        if (used > quota.limit) return { quota, until, window };
        counted.push([name, windows]);
      }
      for (const [name, windows] of counted) {
        await this.#table.set(name, windows);
        this.#known.set(name, windows);
      }
      return undefined;
    });
  }

  #nameOf({ of }: Quota): string {
    return this.parts.keyring.hash('windows', ...of);
  }

  async #windowsOf(name: string): Promise<Window[]> {
    const windows = this.#known.get(name) ?? (await this.#table.get(name)) ?? [];
    this.#known.set(name, windows);
    return windows;
  }
}
