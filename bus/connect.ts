import { readFile } from 'node:fs/promises';
import { connect, credsAuthenticator, type NatsConnection } from '@nats-io/transport-node';
import type { NatsSettings } from '../schemas/config/nats.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { isSupported, OLDEST_NATS } from './server/version.ts';

/** Once connected, it reconnects for ever. */
export async function connectToNats(settings: NatsSettings, name: string): Promise<NatsConnection> {
  const nats = await connect({
    name,
    servers: settings.url,
    user: settings.user,
    pass: settings.password,
    token: settings.token,
    ...(settings.credsFile && { authenticator: credsAuthenticator(await readFile(settings.credsFile)) }),
    ...(settings.tls && { tls: settings.tls }),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    ignoreAuthErrorAbort: true,
    pingInterval: 2000,
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    throw new UsageError(
      `Could not connect to NATS: ${messageOf(error)}. Check nats.url and its credentials.`,
    );
  });

  const version = nats.info?.version ?? 'unknown';
  if (!isSupported(version)) {
    await nats.close();
    throw new UsageError(`NATS ${version} can lose acknowledged writes. Use ${OLDEST_NATS} or later.`);
  }
  return nats;
}

/** Sends what is left to send, unless NATS is away, and closes the connection. */
export const leaveNats = (nats: NatsConnection): Promise<void> => nats.drain().catch(() => nats.close());
