import { resolve } from 'node:path';
import { loadAgent } from '../agents/kit/load.ts';
import { startReplica } from '../agents/kit/replica.ts';
import { watchdog } from '../agents/kit/watchdog.ts';
import { connectToNats, leaveNats } from '../bus/connect.ts';
import type { Grant } from '../schemas/declaration.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { bridgeSettings, requireOneSource, type SourceOptions } from './agent-source.ts';
import { readAgentCredentials } from './credentials.ts';
import { stopSignal } from './stop-signal.ts';

const SLOW_HUB_MS = 5000;

export interface RunOptions extends SourceOptions {
  credentials: string;
  nats?: string;
}

/** Runs one replica until SIGTERM or Ctrl-C, and then finishes the runs in hand. */
export async function runAgent(options: RunOptions): Promise<void> {
  requireOneSource(options);
  const { nats: login, key: hex, ...mapping } = await readAgentCredentials(options.credentials);
  const { name } = mapping;
  const key = Buffer.from(hex, 'hex');
  const nats = await connectToNats(
    { ...login, url: options.nats ? [options.nats] : login.url },
    `signalbox agent ${name}`,
  );

  const controller = new AbortController();
  const stopping = controller.signal;
  const stopped = stopSignal().then(() => controller.abort(new Error('Stopped before any hub answered.')));
  const hint = setTimeout(
    () => console.error(`Waiting for a hub that lists "${name}" as a remote agent and gave out this key…`),
    SLOW_HUB_MS,
  );
  function onServing({ supported, unsupported }: Grant) {
    clearTimeout(hint);
    console.log(`The agent ${name} is serving, with ${supported.join(', ') || 'no tools'}.`);
    for (const { capability, reason } of unsupported) console.log(`  Not granted: ${capability} (${reason})`);
  }

  if (options.module) {
    const replica = await startReplica(await loadAgent(resolve(options.module), name), nats, key, {
      stopping,
      onRun: watchdog(),
    });
    onServing(replica.grant);
    await stopped;
    await replica.drain();
  } else {
    const { keepBridged } = await import('../agents/bridge/bridge.ts');
    const onTrouble = (error: unknown) => {
      if (error instanceof UsageError) throw error;
      console.error(`Trying again: ${messageOf(error)}`);
    };
    await keepBridged(bridgeSettings(options, mapping), { nats, key, stopping, onServing, onTrouble });
  }
  await leaveNats(nats);
}
