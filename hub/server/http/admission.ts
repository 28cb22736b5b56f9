import { BlockList, isIP } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ListenerSettings } from '../../../schemas/config/access.ts';
import { Forbidden } from '../../../schemas/errors.ts';
import { cameByLocalListener } from './local-listener.ts';

/** Probes come from a node's own address, and have no certificate. */
const HEALTH = ['/healthz', '/readyz'];

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

export function addressMatcher(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [address = '', bits] of ranges.map((range) => range.split('/'))) {
    if (bits) list.addSubnet(address, Number(bits), familyOf(address));
    else list.addAddress(address, familyOf(address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

/** Turns away those whom the listener's settings do not admit, before their body is read. */
export function admitOnly(app: FastifyInstance, { allow, tls }: ListenerSettings): void {
  if (!allow && !tls?.clientCaFile) return;
  const isAllowed = allow && addressMatcher(allow);

  app.addHook('onRequest', async ({ raw, ip, routeOptions }: FastifyRequest) => {
    if (cameByLocalListener(raw) || HEALTH.includes(routeOptions.url ?? '')) return;
    if (isAllowed && !isAllowed(ip)) throw new Forbidden(`the address ${ip} is not allowed here`);
    if (tls?.clientCaFile && !(raw.socket instanceof TLSSocket && raw.socket.authorized))
      throw new Forbidden('this needs a client certificate that the hub trusts');
  });
}
