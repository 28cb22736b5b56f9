/** What a job has while it runs, wherever that is. */
export interface Supply {
  /** One of the inputs that the job names. */
  read(name: string): AsyncIterable<Buffer>;
  signal: AbortSignal;
}

/** Has one of a pool's workers do a job, and gives its result unchecked. The job may be begun more than once. */
export type Workers = (pool: string, job: unknown, supply: Supply) => Promise<unknown>;
