import type { FastifyInstance } from 'fastify';
import type { Background } from '../queue/background.ts';
import type { Operation } from './operation.ts';

/** A part of the hub that takes requests. */
export interface Feature extends Background {
  /** What it adds to the API. */
  operations?: Operation[];
  /** Other HTTP routes on the main listener. */
  routes?(app: FastifyInstance): void | Promise<void>;
  /** Runs for each listener that takes webhooks, before its routes are added. */
  onHooks?(app: FastifyInstance): void;
}
