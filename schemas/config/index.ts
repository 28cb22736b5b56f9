import { z } from 'zod';
import { Name } from '../names.ts';
import { AccessSettings } from './access.ts';
import { AgentSettings } from './agent.ts';
import { JournalSettings } from './journal.ts';
import { KeySettings } from './keys.ts';
import { MountSettings } from './mounts.ts';
import { NatsSettings } from './nats.ts';
import { type Project, ProjectSettings } from './project.ts';
import { RouteSettings } from './route.ts';
import { TelemetrySettings } from './telemetry.ts';
import { Duration, HttpUrl, ListenAddress, WebhookSecrets } from './values.ts';
import { PoolSettings } from './workers.ts';

/** What every connection has. Its adapter checks the rest. */
export const ConnectionSettings = z
  .looseObject({
    type: z.string().optional().describe('A built-in adapter'),
    module: z.string().optional().describe('The file of an adapter of your own'),
    webhookSecret: WebhookSecrets.default([]),
  })
  .refine(
    ({ type, module }) => (type === undefined) !== (module === undefined),
    'give either a type or a module',
  )
  .transform((settings) => ({ ...settings, type: settings.type ?? 'module' }));
export type ConnectionSettings = z.infer<typeof ConnectionSettings> & Record<string, unknown>;

export const ConfigFile = z.strictObject({
  listen: ListenAddress.prefault('127.0.0.1:8470'),
  hooksListen: ListenAddress.optional(),
  publicUrl: HttpUrl.optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  dataDir: z.string().default('./data'),
  keys: KeySettings.prefault({}),
  nats: NatsSettings.optional(),
  journal: JournalSettings.prefault({}),
  telemetry: TelemetrySettings.prefault({}),
  connections: z.record(Name, ConnectionSettings).default({}),
  approvalsExpireAfter: Duration.prefault('3d'),
  access: AccessSettings.prefault({}),
  catchUp: z
    .strictObject({
      window: Duration.prefault('24h'),
      every: Duration.refine((ms) => ms >= 1000 && ms <= 86_400_000, 'choose between 1s and 1d').prefault(
        '15m',
      ),
    })
    .prefault({}),
  projectDefaults: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Settings that every project has unless it sets its own'),
  projects: z.record(Name, ProjectSettings).default({}),
  agents: z.record(Name, AgentSettings).default({}),
  workers: z.record(Name, PoolSettings).default({}).describe('Pools of machines that run sandboxes'),
  mounts: z.record(Name, MountSettings).default({}),
  defaultRoutes: z.boolean().default(true),
  routes: z.array(RouteSettings).default([]),
});
export type ConfigFile = z.infer<typeof ConfigFile>;

/** With the settings that adapters add to each project. */
export const configFileWith = (added: z.ZodRawShape) =>
  ConfigFile.extend({
    projects: z.record(Name, z.strictObject({ ...added, ...ProjectSettings.shape })).default({}),
  });

/** A checked config. Its `dataDir`, and each setting named `dir`, `module` or `…File`, is an absolute path. */
export interface Config extends Omit<ConfigFile, 'projects'> {
  /** The folder that relative paths start from. */
  dir: string;
  projects: ReadonlyMap<string, Project>;
  /** The secret values found in it, which are redacted wherever they turn up. */
  secrets: string[];
}
