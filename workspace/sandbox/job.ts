import { z } from 'zod';
import { SandboxSettings } from '../../schemas/config/sandbox.ts';
import { CommitId, Name } from '../../schemas/names.ts';
import type { Supply } from '../../schemas/ports/workers.ts';
import type { CommandRun } from '../../schemas/tools/changes.ts';

const { registries, mounts, env, cacheMb, memoryMb, diskMb, processes } = SandboxSettings.shape;
const Variables = z.record(z.string(), z.string());

/** The settings that say what a command sees and may use. */
const Confinement = z.object({
  registries,
  mounts,
  env,
  cacheMb,
  memoryMb,
  diskMb,
  processes,
  timeout: z.number(),
});
export type Confinement = z.infer<typeof Confinement>;

const Source = z.object({ key: z.string().regex(/^[\w-]+$/), tree: CommitId });

/** One run of a command. It holds no credential and needs no repository, so any machine can do it. */
export const Job = z.object({
  project: Name,
  settings: Confinement,
  tree: CommitId,
  folder: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  install: z
    .object({
      script: z.string(),
      online: Variables,
      offline: Variables,
      /** The trees to install from, each with its key in the cache. The first that works is used. */
      sources: z.array(Source),
    })
    .optional(),
});
export type Job = z.infer<typeof Job>;

/** Where jobs are done: this machine, or a pool of workers. The supply has a tar archive of each of the job's trees. */
export type Sandboxes = (job: Job, supply: Supply) => Promise<CommandRun>;
