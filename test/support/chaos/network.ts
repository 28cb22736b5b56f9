/** Each hub reaches NATS through a loopback address of its own, which a route can cut. */
import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import type { TestHub } from '../hub.ts';

/** NATS answers at every address, and tells no hub of another. */
export const NATS_AT_EVERY_ADDRESS = { host: '0.0.0.0', cluster: { no_advertise: true } };

/** `scripts/in-own-network` names the namespace that it left. The machine's own may have only loopback too. */
export function requireOwnNetwork() {
  const outer = process.env.OUTER_NETWORK ?? '';
  const hasLeft = outer.startsWith('net:') && outer !== readlinkSync('/proc/self/ns/net');
  const routes = readFileSync('/proc/self/net/route', 'utf8').trim().split('\n').slice(1);
  if (!hasLeft || routes.length > 0)
    throw new Error('This changes routes, so it runs only in a network namespace of its own: npm run chaos');
}

const addresses = new Map<TestHub, string>();

export function giveOwnAddress(hub: TestHub) {
  const address = `127.0.1.${addresses.size + 1}`;
  addresses.set(hub, address);
  const url = hub.config.nats.url.map((each: string) => each.replace('127.0.0.1', address));
  hub.configure({ ...hub.config, nats: { url } });
}

/** The kernel drops the hub's packets to NATS, and closes no connection. Senders and destinations still reach it. */
export async function cutOff(hub: TestHub, meanwhile: () => Promise<unknown>) {
  requireOwnNetwork();
  const route = (verb: string) =>
    promisify(execFile)('ip', ['route', verb, 'blackhole', `${addresses.get(hub)}/32`, 'table', 'local']);
  await route('add');
  await meanwhile();
  const { status } = await fetch(`${hub.url}/readyz`);
  await route('delete');
  if (status !== 503) throw new Error('The hub still reached NATS');
}
