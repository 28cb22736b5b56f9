import { z } from 'zod';
import { ROLES } from '../api/roles.ts';
import { Duration, HttpUrl, oneOrMany, Secret } from './values.ts';

const ProjectGlob = z
  .string()
  .regex(/^!?[\w*?{},[\]-]{1,100}$/, "write a project's name, or a glob such as shop-*");

/** What someone may do, and where. */
export const Rights = z.strictObject({
  role: z.enum(ROLES),
  projects: oneOrMany(ProjectGlob).refine(
    (globs) => globs.some((glob) => !glob.startsWith('!')),
    'name at least one project, or "*" for all',
  ),
});

const Addresses = oneOrMany(
  z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'write an IP address, or a range such as 10.0.0.0/8'),
);

const ListenerSettings = z.strictObject({
  tls: z
    .strictObject({
      certFile: z.string(),
      keyFile: z.string(),
      clientCaFile: z.string().optional().describe('Clients must show a certificate that it has signed'),
    })
    .optional(),
  allow: Addresses.optional().describe('The only addresses that are served'),
});
export type ListenerSettings = z.infer<typeof ListenerSettings>;

const OidcSettings = z.strictObject({
  issuer: HttpUrl.refine(
    (url) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/.test(url),
    'must start with https://',
  ),
  clientId: z.string().min(1),
  clientSecret: Secret.optional(),
  scopes: z.array(z.string()).default(['openid', 'email', 'profile']),
  groupsClaim: z.string().default('groups'),
  groups: z
    .array(Rights.extend({ group: z.string() }))
    .min(1)
    .describe("The first of a person's groups in this list gives their role"),
});
export type OidcSettings = z.infer<typeof OidcSettings>;

export const AccessSettings = ListenerSettings.extend({
  hooks: ListenerSettings.optional().describe('For hooksListen, as tls and allow are for listen'),
  trustedProxies: Addresses.optional().describe('Those whose X-Forwarded-For and -Proto are believed'),
  sessionLasts: Duration.refine(
    (ms) => ms >= 1000 && ms <= 30 * 86_400_000,
    'choose between 1s and 30d',
  ).prefault('12h'),
  oidc: OidcSettings.optional(),
});
