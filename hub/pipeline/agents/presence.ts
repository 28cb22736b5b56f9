import { type Heartbeat, USUAL_SILENT_BEATS, WORK_SERVICE } from '../../../bus/protocol.ts';

/** In heartbeats. For this long, a replica that has gone is expected to be replaced. */
const REPLACED_WITHIN = 60;

/** Which of an agent's replicas are alive, and whether a run is still in one's hands. */
export class Presence {
  readonly #replicas = new Map<string, { silence: number; serving: boolean; service: string }>();
  readonly #runs = new Map<string, { silence: number; silentBeats: number; onLost(): void }>();
  #turn = 0;
  #beatsSinceNear = Number.POSITIVE_INFINITY;

  /** `own` is the service of the replicas that this hub starts. */
  constructor(private readonly own: string) {}

  get serving(): number {
    return this.#services.length;
  }

  /** Whether a run that may end its process can go now. It must not take that harm to another hub's replica. */
  get takesSuspects(): boolean {
    return this.#services.some((service) => this.#isNear(service) || this.#beatsSinceNear > REPLACED_WITHIN);
  }

  /** Another hub's replicas are the last resort, since they end with that hub, and its runs' troubles are theirs. */
  nextService(): string {
    const all = this.#services;
    const near = all.filter((service) => this.#isNear(service));
    const choices = near.length > 0 ? near : all;
    return choices[this.#turn++ % choices.length] ?? WORK_SERVICE;
  }

  /** Returns whether the replica has just begun to serve. */
  hear(replica: string, { state, service, runs }: Heartbeat['params']): boolean {
    const serving = state === 'serving';
    const isNew = serving && !this.#replicas.get(replica)?.serving;
    this.#replicas.set(replica, { silence: 0, serving, service });
    if (serving && this.#isNear(service)) this.#beatsSinceNear = 0;
    // A replica that begins now has probably replaced a silent one, which is then not merely busy.
    if (isNew) for (const run of this.#runs.values()) run.silentBeats = USUAL_SILENT_BEATS;
    for (const id of runs) {
      const run = this.#runs.get(id);
      if (run) run.silence = 0;
    }
    return isNew;
  }

  /** Calls `onLost` if no heartbeat names the run for too long. Returns the way to stop watching. */
  watch(run: string, silentBeats: number, onLost: () => void): () => void {
    this.#runs.set(run, { silence: 0, silentBeats, onLost });
    return () => this.#runs.delete(run);
  }

  /** Call once per heartbeat period. */
  tick(): void {
    this.#beatsSinceNear++;
    for (const [address, replica] of this.#replicas)
      if (++replica.silence >= USUAL_SILENT_BEATS) this.#replicas.delete(address);
    for (const run of this.#runs.values()) if (++run.silence >= run.silentBeats) run.onLost();
  }

  get #services(): string[] {
    return [...this.#replicas.values()].filter(({ serving }) => serving).map(({ service }) => service);
  }

  #isNear(service: string): boolean {
    return service === this.own || service === WORK_SERVICE;
  }
}
