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
    webhookSecret: WebhookSecrets.default([]).describe(
      'What its senders prove themselves with. List the new and the old one while you change it',
    ),
  })
  .refine(
    ({ type, module }) => (type === undefined) !== (module === undefined),
    'give either a type or a module',
  )
  .transform((settings) => ({ ...settings, type: settings.type ?? 'module' }));
export type ConnectionSettings = z.infer<typeof ConnectionSettings> & Record<string, unknown>;

export const ConfigFile = z.strictObject({
  listen: ListenAddress.prefault('127.0.0.1:8470').describe(
    'Where webhooks, the API and the console are served',
  ),
  hooksListen: ListenAddress.optional().describe(
    'A second listener with webhooks and health alone, to face the internet',
  ),
  publicUrl: HttpUrl.optional().describe('Where people reach the hub. Replies then link to their trace'),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .default('info')
    .describe('The log is JSON lines on standard error, with `trace_id` and never a payload'),
  dataDir: z
    .string()
    .default('./data')
    .describe("The embedded server's store, the index and the mirrors. One hub to a folder"),
  keys: KeySettings.prefault({}),
  nats: NatsSettings.optional().describe('A NATS server of your own. Without it, the hub runs one'),
  journal: JournalSettings.prefault({}),
  telemetry: TelemetrySettings.prefault({}),
  connections: z.record(Name, ConnectionSettings).default({}),
  approvalsExpireAfter: Duration.prefault('3d').describe('How long a call waits for a person'),
  access: AccessSettings.prefault({}),
  catchUp: z
    .strictObject({
      window: Duration.prefault('24h').describe(
        'How far back senders are asked for missed webhooks. `0s` turns that off',
      ),
      every: Duration.refine((ms) => ms >= 1000 && ms <= 86_400_000, 'choose between 1s and 1d')
        .prefault('15m')
        .describe('How often they are asked'),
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
  defaultRoutes: z
    .boolean()
    .default(true)
    .describe('Each event goes to the agents that declared they handle it, and is answered in its own place'),
  routes: z.array(RouteSettings).default([]).describe('Added to the default routes'),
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
