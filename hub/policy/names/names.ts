import { z } from 'zod';
import type { Config } from '../../../schemas/config/index.ts';
import type { State, StateTable } from '../../store/state/state.ts';
import { describeConfig } from './describe.ts';
import { Known, recognise } from './match.ts';

const KINDS = ['connections', 'projects', 'routes'] as const;
export type Kind = (typeof KINDS)[number];

const AllKnown = z.array(Known);

/**
 * Follows connections, projects and routes through renames and edits. Whatever is stored about one is filed under its id,
 * and work that was accepted under an earlier name finds the present one.
 */
export class Names {
  readonly #table: StateTable<typeof AllKnown>;
  readonly #byName = new Map<Kind, Map<string, Known>>();

  constructor(state: State) {
    this.#table = state.table('names', AllKnown);
  }

  /** No name, as of an event that has no project, gives the empty id. */
  idOf(kind: Kind, name = ''): string {
    return this.#byName.get(kind)?.get(name)?.id ?? name;
  }

  /** The name itself, and then the others of the same thing. */
  allOf(kind: Kind, name: string): string[] {
    return [...new Set([name, ...(this.#byName.get(kind)?.get(name)?.names ?? [])])];
  }

  /** Call it before the config takes effect. */
  async learn(config: Config): Promise<void> {
    const described = describeConfig(config);
    for (const kind of KINDS) {
      const stored = (await this.#table.get(kind)) ?? [];
      const change = (known: Known[] = []) => recognise(known, described[kind]);
      // A hub must be able to start on a full store.
      const isSame = JSON.stringify(change(stored)) === JSON.stringify(stored);
      this.#adopt(kind, isSame ? stored : await this.#table.update(kind, change));
    }
  }

  /** Learns of the names that other hubs were given first. */
  async refresh(): Promise<void> {
    for (const kind of KINDS) {
      const before = this.#byName.get(kind);
      const stored = await this.#table.get(kind);
      // What this hub learned meanwhile is newer than what was read.
      if (stored && this.#byName.get(kind) === before) this.#adopt(kind, stored);
    }
  }

  #adopt(kind: Kind, known: Known[]): void {
    this.#byName.set(kind, new Map(known.flatMap((each) => each.names.map((name) => [name, each]))));
  }
}
