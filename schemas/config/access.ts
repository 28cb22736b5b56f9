import { z } from 'zod';
import { ROLES } from '../api/roles.ts';
import { Duration, HttpUrl, oneOrMany, Secret } from './values.ts';

const ProjectGlob = z
  .string()
  .regex(/^!?[\w*?{},[\]-]{1,100}$/, "write a project's name, or a glob such as shop-*");

/** What someone may do, and where. */
export const Rights = z.strictObject({
  role: z.enum(ROLES).describe('What they may do'),
  projects: oneOrMany(ProjectGlob)
    .refine(
      (globs) => globs.some((glob) => !glob.startsWith('!')),
      'name at least one project, or "*" for all',
    )
    .describe('Globs of the projects where they may'),
});

const Addresses = oneOrMany(
  z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'write an IP address, or a range such as 10.0.0.0/8'),
);

const ListenerSettings = z.strictObject({
  tls: z
    .strictObject({
      certFile: z.string().describe('For HTTPS. Renewed files are taken up within seconds'),
      keyFile: z.string().describe("The certificate's private key"),
      clientCaFile: z
        .string()
        .optional()
        .describe(
          'Clients must show a certificate that it has signed. That replaces no login, and revocation lists are not read',
        ),
    })
    .optional(),
  allow: Addresses.optional().describe('The only addresses that the listener serves, webhooks included'),
});
export type ListenerSettings = z.infer<typeof ListenerSettings>;

const OidcSettings = z.strictObject({
  issuer: HttpUrl.refine(
    (url) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/.test(url),
    'must start with https://',
  ).describe("The OpenID Connect provider's URL"),
  clientId: z.string().min(1).describe('As registered there'),
  clientSecret: Secret.optional().describe('Sent by HTTP Basic. Leave it out for a public client'),
  scopes: z
    .array(z.string())
    .default(['openid', 'email', 'profile'])
    .describe('Some providers need `groups` too'),
  groupsClaim: z
    .string()
    .default('groups')
    .describe('The claim that lists groups, in the ID token or else in userinfo'),
  groups: z
    .array(Rights.extend({ group: z.string().describe("The group's name at the provider") }))
    .min(1)
    .describe("The first of a person's groups in this list gives their role"),
});
export type OidcSettings = z.infer<typeof OidcSettings>;

export const AccessSettings = ListenerSettings.extend({
  hooks: ListenerSettings.optional().describe(
    'For `hooksListen`, which takes over the certificate but neither `clientCaFile` nor `allow`',
  ),
  trustedProxies: Addresses.optional().describe(
    "Whose X-Forwarded-For and -Proto are believed. Without it, `allow` sees the proxy's address",
  ),
  sessionLasts: Duration.refine((ms) => ms >= 1000 && ms <= 30 * 86_400_000, 'choose between 1s and 30d')
    .prefault('12h')
    .describe('Of a login to the console. At most 30d'),
  oidc: OidcSettings.optional(),
});
