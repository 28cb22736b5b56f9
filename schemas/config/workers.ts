import { z } from 'zod';
import { OwnLogin } from './nats.ts';

/** Machines that run sandboxes, under `signalbox worker`. They share one key and one login. */
export const PoolSettings = z.strictObject({ login: OwnLogin.optional() });
