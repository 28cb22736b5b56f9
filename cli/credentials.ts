/** The file with all that a remote agent, or a worker, holds. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { poolUserOf, readRemoteLogins, userOf } from '../bus/server/remote-logins.ts';
import { agentPermissions, type Permissions, workerPermissions } from '../bus/subjects.ts';
import type { Config } from '../schemas/config/index.ts';
import { NatsSettings, type OwnLogin } from '../schemas/config/nats.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { EventType } from '../schemas/events.ts';
import { Name } from '../schemas/names.ts';
import { parseOr } from '../schemas/parse.ts';
import { decode } from '../text/decode.ts';
import type { HubClient } from './hub-client.ts';
import { print } from './terminal/output.ts';

const access = { key: z.hex().length(64), nats: NatsSettings };

const AgentCredentials = z.object({
  name: Name,
  ...access,
  tools: z.partialRecord(EventType, z.string()).default({}),
  grant: z.array(z.string()).optional(),
});
type AgentCredentials = z.infer<typeof AgentCredentials>;

const WorkerCredentials = z.object({ pool: Name, ...access });
type WorkerCredentials = z.infer<typeof WorkerCredentials>;

interface Visitor {
  /** On the embedded server, with the name under which its password is kept. */
  embedded: { user: string; name: string };
  /** On the operator's own. */
  own: { login?: OwnLogin; setting: string; permissions: Permissions };
}

async function loginOf({ nats, dataDir }: Config, { embedded, own }: Visitor): Promise<NatsSettings> {
  if (!nats) {
    const logins = await readRemoteLogins(join(dataDir, 'nats'));
    if (!logins) throw new UsageError("Run this on the hub's machine, as the hub's user.");
    const password = logins.passwords[embedded.name];
    return { url: [`nats://127.0.0.1:${logins.port}`], user: embedded.user, password };
  }
  // Never the hub's login, nor one that others share.
  const { login, setting, permissions } = own;
  if (!login)
    throw new UsageError(
      `Set ${setting} to a NATS user that may only publish to ${permissions.publish} and subscribe to ${permissions.subscribe}`,
    );
  return { url: nats.url, ...(nats.tls && { tls: { caFile: nats.tls.caFile } }), ...login };
}

const configIn = async (file: string) => (await (await import('./config/load.ts')).loadConfig(file)).config;

export async function issueToAgent(
  hub: HubClient,
  configFile: string,
  name: string,
): Promise<AgentCredentials> {
  const [config, { routedTools }] = await Promise.all([configIn(configFile), import('./hosted-agents.ts')]);
  const agent = config.agents[name];
  if (!agent?.remote)
    throw new UsageError(
      `Add "agents: { ${name}: { remote: true } }" to ${configFile}, and restart the hub.`,
    );
  const nats = await loginOf(config, {
    embedded: { user: userOf(name), name },
    own: { login: agent.login, setting: `agents.${name}.login`, permissions: agentPermissions(name) },
  });
  const { key } = await hub.call<{ key: string }>('POST', `/agents/${name}/key`);
  return { name, key, nats, tools: routedTools(config, name), grant: agent.grant };
}

export async function issueToWorkers(
  hub: HubClient,
  configFile: string,
  pool: string,
): Promise<WorkerCredentials> {
  const config = await configIn(configFile);
  if (!Object.hasOwn(config.workers, pool))
    throw new UsageError(`Add "workers: { ${pool}: {} }" to ${configFile}, and restart the hub.`);
  const { login } = config.workers[pool] ?? {};
  const nats = await loginOf(config, {
    embedded: { user: poolUserOf(pool), name: poolUserOf(pool) },
    own: { login, setting: `workers.${pool}.login`, permissions: workerPermissions(pool) },
  });
  const { key } = await hub.call<{ key: string }>('POST', `/workers/${pool}/key`);
  return { pool, key, nats };
}

/** Prints the credentials, or writes them to `out` and prints whose they are. */
export async function handOver(
  credentials: AgentCredentials | WorkerCredentials,
  holder: Record<string, string>,
  { out: file, json }: { out?: string; json?: boolean },
): Promise<void> {
  if (!file) return print({ json: true }, credentials, String);
  // A file that is there already may be one that others can read.
  await writeFile(file, `${JSON.stringify(credentials, null, 2)}\n`, { mode: 0o600, flag: 'wx' }).catch(
    (error: unknown) => {
      throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
    },
  );
  print({ json }, { ...holder, file }, () => `Wrote ${file}. Keep it as you would a password.`);
}

async function read<Schema extends z.ZodType>(file: string, schema: Schema, command: string) {
  const fail = (problem: string) =>
    new UsageError(`Cannot use ${file} (${problem}). Make it with "signalbox ${command} --out FILE".`);
  const bytes = await readFile(file).catch((error: unknown) => {
    throw fail(messageOf(error));
  });
  let json: unknown;
  try {
    json = JSON.parse(decode(bytes));
  } catch {
    // The parser's message would quote the secrets.
    throw fail('it is not JSON');
  }
  return parseOr(schema, json, fail);
}

export const readAgentCredentials = (file: string) => read(file, AgentCredentials, 'agent credentials NAME');
export const readWorkerCredentials = (file: string) =>
  read(file, WorkerCredentials, 'worker credentials POOL');
