import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readRemoteLogins, userOf } from '../bus/server/remote-logins.ts';
import type { Config } from '../schemas/config/index.ts';
import { NatsSettings } from '../schemas/config/nats.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { EventType } from '../schemas/events.ts';
import { Name } from '../schemas/names.ts';
import { parseOr } from '../schemas/parse.ts';
import { decode } from '../text/decode.ts';
import type { HubClient } from './hub-client.ts';

/** All that a remote agent holds. */
export const Credentials = z.object({
  name: Name,
  key: z.hex().length(64),
  nats: NatsSettings,
  tools: z.partialRecord(EventType, z.string()).default({}),
  grant: z.array(z.string()).optional(),
});
export type Credentials = z.infer<typeof Credentials>;

async function loginOf({ nats, agents, dataDir }: Config, name: string): Promise<NatsSettings> {
  if (!nats) {
    const logins = await readRemoteLogins(join(dataDir, 'nats'));
    if (!logins) throw new UsageError("Run this on the hub's machine, as the hub's user.");
    return { url: [`nats://127.0.0.1:${logins.port}`], user: userOf(name), password: logins.passwords[name] };
  }
  // Never the hub's login, nor one that other agents share.
  const login = agents[name]?.login;
  if (!login)
    throw new UsageError(
      `Set agents.${name}.login to a NATS user that may only publish to signalbox.hub.${name}.> and subscribe to signalbox.agent.${name}.>`,
    );
  return { url: nats.url, ...(nats.tls && { tls: { caFile: nats.tls.caFile } }), ...login };
}

export async function issueCredentials(
  hub: HubClient,
  configFile: string,
  name: string,
): Promise<Credentials> {
  const [{ loadConfig }, { routedTools }] = await Promise.all([
    import('./config/load.ts'),
    import('./hosted-agents.ts'),
  ]);
  const { config } = await loadConfig(configFile);
  if (!config.agents[name]?.remote)
    throw new UsageError(
      `Add "agents: { ${name}: { remote: true } }" to ${configFile}, and restart the hub.`,
    );
  const nats = await loginOf(config, name);
  const { key } = await hub.call<{ key: string }>('POST', `/agents/${name}/key`);
  return { name, key, nats, tools: routedTools(config, name), grant: config.agents[name].grant };
}

export async function writeCredentials(file: string, credentials: Credentials): Promise<void> {
  // A file that is there already may be one that others can read.
  await writeFile(file, `${JSON.stringify(credentials, null, 2)}\n`, { mode: 0o600, flag: 'wx' }).catch(
    (error: unknown) => {
      throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
    },
  );
}

export async function readCredentials(file: string): Promise<Credentials> {
  const fail = (problem: string) =>
    new UsageError(
      `Cannot use ${file} (${problem}). Make it with "signalbox agent credentials NAME --out FILE".`,
    );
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
  return parseOr(Credentials, json, fail);
}
