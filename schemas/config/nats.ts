import { z } from 'zod';
import { oneOrMany, Secret } from './values.ts';

export const OwnLogin = z
  .union([z.strictObject({ user: z.string(), password: Secret }), z.strictObject({ credsFile: z.string() })])
  .describe('Its own user on your NATS server');
export type OwnLogin = z.infer<typeof OwnLogin>;

export const NatsSettings = z.strictObject({
  url: oneOrMany(z.string().min(1)),
  user: z.string().optional(),
  password: Secret.optional(),
  token: Secret.optional(),
  credsFile: z.string().optional(),
  agents: z
    .strictObject({ user: z.string(), password: Secret })
    .optional()
    .describe("The login of the agents that this hub runs, instead of the hub's own"),
  tls: z
    .strictObject({
      caFile: z.string().optional(),
      certFile: z.string().optional(),
      keyFile: z.string().optional(),
    })
    .optional(),
  replicas: z.int().min(1).max(5).optional().describe('3 on a cluster and 1 otherwise, unless set'),
  storageMegabytes: z
    .int()
    .min(16)
    .optional()
    .describe(
      'Shared out among new streams as their max_bytes. Where the account requires that, its own limit unless set',
    ),
});
export type NatsSettings = z.infer<typeof NatsSettings>;
