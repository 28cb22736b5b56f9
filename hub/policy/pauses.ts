import { EventEmitter } from 'node:events';
import { z } from 'zod';
import type { State, StateTable } from '../store/state/state.ts';
import type { Names } from './names/names.ts';

const RouteIds = z.array(z.string());
const NAME = 'paused';

/** The paused routes. Their events are still accepted, and their runs and replies wait. */
export class Pauses extends EventEmitter<{ change: [] }> {
  readonly #table: StateTable<typeof RouteIds>;
  #paused: string[] = [];

  constructor(
    state: State,
    private readonly names: Names,
  ) {
    super();
    this.#table = state.table('routes', RouteIds);
  }

  has(route: string): boolean {
    return this.#paused.includes(this.names.idOf('routes', route));
  }

  get ids(): readonly string[] {
    return this.#paused;
  }

  async set(route: string, isPaused: boolean): Promise<void> {
    const own = this.names.idOf('routes', route);
    const change = (paused: string[] = []) => [
      ...paused.filter((id) => id !== own),
      ...(isPaused ? [own] : []),
    ];
    this.#adopt(await this.#table.update(NAME, change));
  }

  /** Learns what was set through other hubs. */
  async refresh(): Promise<void> {
    const before = this.#paused;
    const stored = await this.#table.get(NAME);
    // What this hub set meanwhile is newer than what was read.
    if (this.#paused === before) this.#adopt(stored ?? []);
  }

  #adopt(paused: string[]): void {
    this.#paused = paused;
    this.emit('change');
  }
}
