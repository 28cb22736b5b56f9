import { z } from 'zod';
import { Duration, HttpUrl, Secret } from './values.ts';

const Mount = z
  .string()
  .regex(/^\/?[\w-][\w.-]*(\/[\w-][\w.-]*)*\/?$/, 'write a path such as transit or team/transit')
  .transform((path) => path.replace(/^\/|\/$/g, ''));

const hasOne = (...choices: unknown[]) => choices.filter((choice) => choice !== undefined).length === 1;

const AppRoleLogin = z
  .strictObject({
    mount: Mount.prefault('approle').describe('Of the AppRole login'),
    roleId: z.string().min(1).describe("The role's id"),
    secretId: Secret.optional().describe("The role's secret"),
    secretIdFile: z.string().optional().describe('A file that holds that secret'),
  })
  .refine(({ secretId, secretIdFile }) => hasOne(secretId, secretIdFile), 'give secretId or secretIdFile');

const KubernetesLogin = z.strictObject({
  mount: Mount.prefault('kubernetes').describe('Of the Kubernetes login'),
  role: z.string().min(1).describe('The role in Vault'),
  jwtFile: z
    .string()
    .default('/var/run/secrets/kubernetes.io/serviceaccount/token')
    .describe("The pod's service account token"),
});

const VaultSettings = z
  .strictObject({
    url: HttpUrl.describe("Vault's address"),
    namespace: z.string().optional().describe('For Vault Enterprise'),
    caFile: z.string().optional().describe('A private certificate authority, trusted beside the usual ones'),
    timeout: Duration.prefault('5s').describe('For each request'),
    mount: Mount.prefault('transit').describe('Of the transit engine'),
    key: z
      .string()
      .regex(/^\w[\w.-]*$/, 'write the name of a transit key')
      .default('signalbox')
      .describe('The transit key. It must exist, and not be `derived`'),
    token: Secret.optional().describe('Give one of `token`, `tokenFile`, `appRole` and `kubernetes`'),
    tokenFile: z.string().optional().describe("A file that holds the token, such as Vault Agent's sink"),
    appRole: AppRoleLogin.optional(),
    kubernetes: KubernetesLogin.optional(),
  })
  .refine(
    ({ token, tokenFile, appRole, kubernetes }) => hasOne(token, tokenFile, appRole, kubernetes),
    'give one way to log in: token, tokenFile, appRole or kubernetes',
  );
export type VaultSettings = z.infer<typeof VaultSettings>;

export const KeySettings = z.strictObject({
  dir: z
    .string()
    .default('./keys')
    .describe("The hub's keys, `audit.pub` and the latest seal. Never inside `dataDir`"),
  vault: VaultSettings.optional(),
});
export type KeySettings = z.infer<typeof KeySettings>;
