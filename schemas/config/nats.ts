import { z } from 'zod';
import { oneOrMany, Secret } from './values.ts';

export const OwnLogin = z
  .union([
    z.strictObject({
      user: z.string().describe('With `password`'),
      password: Secret.describe('Of that user'),
    }),
    z.strictObject({ credsFile: z.string().describe('Instead of a user and password') }),
  ])
  .describe('Its own user on your NATS server');
export type OwnLogin = z.infer<typeof OwnLogin>;

export const NatsSettings = z.strictObject({
  url: oneOrMany(z.string().min(1)).describe('One server, or a list'),
  user: z.string().optional().describe('With `password`'),
  password: Secret.optional().describe('Of that user'),
  token: Secret.optional().describe('Instead of a user and password'),
  credsFile: z.string().optional().describe('Likewise'),
  agents: z
    .strictObject({ user: z.string().describe('With `password`'), password: Secret.describe('Of that user') })
    .optional()
    .describe("The login of the agents that this hub runs, instead of the hub's own"),
  tls: z
    .strictObject({
      caFile: z.string().optional().describe('A private certificate authority'),
      certFile: z.string().optional().describe("The hub's client certificate"),
      keyFile: z.string().optional().describe("That certificate's private key"),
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
