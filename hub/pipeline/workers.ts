import type { NatsConnection } from '@nats-io/transport-node';
import type { Logger } from 'pino';
import { Link } from '../../bus/link.ts';
import { WorkerPool } from '../../bus/workers/pool.ts';
import { NotFound } from '../../schemas/errors.ts';
import type { Keyring } from '../store/keys/keyring.ts';

interface Parts {
  log: Logger;
  nats: NatsConnection;
  keyring: Keyring;
}

/** The pools of machines that run sandboxes for this hub. */
export class WorkerPools {
  readonly all: WorkerPool[];

  constructor(
    private readonly parts: Parts,
    names: string[],
  ) {
    const { nats, log } = parts;
    this.all = names.map((pool) => {
      const onForgery = () => log.warn({ pool }, 'Dropped a message with a wrong signature');
      return new WorkerPool(pool, new Link({ nats, side: 'hub', pool, key: this.keyOf(pool), onForgery }));
    });
  }

  /** Signs this pool's messages, and opens nothing. */
  keyOf(pool: string): Buffer {
    return this.parts.keyring.derive(`workers ${pool}`);
  }

  named(name: string): WorkerPool {
    const pool = this.all.find((each) => each.name === name);
    if (!pool) throw new NotFound(`the config has no workers.${name}`);
    return pool;
  }

  close(): void {
    for (const pool of this.all) pool.close();
  }
}
