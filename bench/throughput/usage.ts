import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '../../bus/connect.ts';
import type { Program } from '../programs.ts';

/** Running totals, by what they count. */
export type Usage = Record<string, number>;

const TICK_MS = 10;

function processes() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
      const fields = rest.split(' ').map(Number);
      const msAt = (at: number) => ((fields[at] ?? 0) + (fields[at + 1] ?? 0)) * TICK_MS;
      return { pid: Number(pid), parent: fields[1], name, ownMs: msAt(11), endedChildrenMs: msAt(13) };
    } catch {
      // It has ended, or is no process.
      return [];
    }
  });
}

/** The CPU time of a program and its children. Of a hub's children, only git ends while it runs. */
export function cpuOf({ pid }: Pick<Program, 'pid'>): Usage {
  const usage = { 'main ms': 0, 'store ms': 0, 'agent ms': 0, 'git ms': 0 };
  for (const each of processes()) {
    if (each.pid === pid) usage['main ms'] += each.ownMs;
    else if (each.parent !== pid) continue;
    else if (each.name.endsWith('-server')) usage['store ms'] += each.ownMs;
    else usage[each.name === 'node' ? 'agent ms' : 'git ms'] += each.ownMs;
    usage['git ms'] += each.endedChildrenMs;
  }
  return usage;
}

/** Also counts the messages in the hub's embedded server, each of which was synced. */
export async function usageOfHub(hub: Program & { dir: string }): Promise<Usage> {
  const read = (name: string) => JSON.parse(readFileSync(join(hub.dir, 'data/nats', name), 'utf8'));
  const [login] = read('nats.conf').authorization.users;
  const url = read(`nats-server_${read('nats.pid')}.ports`).nats;
  const nats = await connectToNats({ url, ...login }, 'benchmark');
  const streams = await (await jetstreamManager(nats)).streams.list().next();
  await nats.close();
  return { ...cpuOf(hub), writes: streams.reduce((sum, { state }) => sum + state.last_seq, 0) };
}
