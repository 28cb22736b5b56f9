import type { Config } from '../../schemas/config/index.ts';
import type { Connection } from '../../schemas/ports/adapter.ts';
import type { Workers } from '../../schemas/ports/workers.ts';
import type { Repositories } from '../git/index.ts';

export interface Surroundings {
  config: Config;
  connections: ReadonlyMap<string, Connection>;
  repositories: Repositories;
  workers: Workers;
}
