/** The child process in which a hub runs kit agents. It gets its orders by IPC, and ends when its hub does. */
import { connectToNats } from '../../bus/connect.ts';
import type { NatsSettings } from '../../schemas/config/nats.ts';
import { messageOf } from '../../schemas/errors.ts';
import { loadAgent } from './load.ts';
import { startReplica } from './replica.ts';
import { watchdog } from './watchdog.ts';

export interface HostedAgent {
  name: string;
  module: string;
  login: NatsSettings;
  /** In hexadecimal. */
  key: string;
  service: string;
}

export type HostNews = { ready: true } | { failed: string };

const onRun = watchdog();

async function host({ name, module, login, key, service }: HostedAgent): Promise<void> {
  const [agent, nats] = await Promise.all([
    loadAgent(module, name),
    connectToNats(login, `signalbox agent ${name}`),
  ]);
  await startReplica(agent, nats, Buffer.from(key, 'hex'), { onRun, service });
  await nats.flush();
}

const tell = (news: HostNews, then?: () => void) => process.send?.(news, undefined, undefined, then);

process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, but it is for the hub to say when the work in hand is done.
process.on('SIGINT', () => {});
process.once('message', (agents: HostedAgent[]) => {
  Promise.all(agents.map(host)).then(
    () => tell({ ready: true }),
    (error: unknown) => tell({ failed: messageOf(error) }, () => process.exit(2)),
  );
});
