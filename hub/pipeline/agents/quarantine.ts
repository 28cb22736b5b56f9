/** In heartbeats. A run that has lasted this long keeps no other waiting. */
const LONGEST_CLAIM = 40;

export interface Admission {
  /** Returns whether no other run can be to blame for the loss of this one. */
  leave(wasLost: boolean): boolean;
}

interface Run {
  /** How many runs may share the process, this one included. */
  atMost: number;
  isServed(): boolean;
  age: number;
  sawLoss: boolean;
}

/** Lets runs into one process in their order of arrival, keeping apart those that may have ended it before. */
export class Quarantine {
  readonly #inside = new Set<Run>();
  readonly #waiting = new Map<Run, () => void>();

  async enter(atMost: number, isServed: () => boolean, signal: AbortSignal): Promise<Admission> {
    signal.throwIfAborted();
    const run: Run = { atMost, isServed, age: 0, sawLoss: false };
    const mayGo = !Number.isFinite(atMost) || isServed();
    if (this.#waiting.size === 0 && this.#fits(run) && mayGo) this.#inside.add(run);
    else await this.#wait(run, signal);
    return { leave: (wasLost) => this.#leave(run, wasLost) };
  }

  /** Call once per heartbeat period. */
  tick(): void {
    for (const run of this.#inside) run.age++;
    this.#admit();
  }

  #wait(run: Run, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        this.#waiting.delete(run);
        reject(signal.reason);
      };
      signal.addEventListener('abort', giveUp);
      this.#waiting.set(run, () => {
        signal.removeEventListener('abort', giveUp);
        resolve();
      });
    });
  }

  #leave(run: Run, wasLost: boolean): boolean {
    this.#inside.delete(run);
    const wasAlone = this.#inside.size === 0 && !run.sawLoss;
    // After a loss the next runs wait for a tick, by which time a dead replica no longer seems to serve.
    if (wasLost) for (const other of this.#inside) other.sawLoss = true;
    else this.#admit();
    return wasAlone;
  }

  #admit(): void {
    for (const [run, letIn] of this.#waiting) {
      if (!this.#fits(run) || !run.isServed()) return;
      this.#waiting.delete(run);
      this.#inside.add(run);
      letIn();
    }
  }

  #fits(run: Run): boolean {
    const together = [run, ...this.#inside].filter(({ age }) => age < LONGEST_CLAIM);
    return together.every(({ atMost }) => together.length <= atMost);
  }
}
