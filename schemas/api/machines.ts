import { z } from 'zod';

const machine = {
  host: z.string().max(255),
  leaving: z.boolean().describe('It finishes the work in hand, and takes no more'),
};

/** What a worker says of itself. */
export const WorkerState = z.object({
  ...machine,
  version: z.string().max(100),
  slots: z.int().describe('How many sandboxes it runs at once'),
  busy: z.int(),
});
export type WorkerState = z.infer<typeof WorkerState>;

export const WorkerStatus = WorkerState.extend({ id: z.string(), pool: z.string() });
export type WorkerStatus = z.infer<typeof WorkerStatus>;

export const Machines = z.object({
  hubs: z.array(
    z.object({
      id: z.string(),
      ...machine,
      leads: z.boolean().describe('It seals and expires the journal for all'),
      projects: z.array(z.string()).describe('Those that it owns'),
      backlog: z.int().describe('Their runs and replies that are still to do'),
    }),
  ),
  pools: z.array(z.string()).describe('Those in the config, whether they have a worker or not'),
  workers: z.array(WorkerStatus),
});
export type Machines = z.infer<typeof Machines>;
