import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { isSameSecret } from '../../../text/same-secret.ts';
import { newSecret } from '../../policy/access/digest.ts';

const entered = new WeakSet<IncomingMessage>();

export const cameByLocalListener = (request: IncomingMessage): boolean => entered.has(request);

/**
 * Lets commands on this machine reach a listener whose certificate does not name loopback, or that would not admit them.
 * Loopback proves nothing, so its URL holds a secret. Past it, a request needs its token like any other.
 */
export async function openLocalListener(app: FastifyInstance): Promise<string> {
  const prefix = `/${newSecret()}`;
  const server = createServer((request, response) => {
    const url = request.url ?? '';
    if (!isSameSecret(url.slice(0, prefix.length), prefix)) return void response.writeHead(404).end();
    request.url = url.slice(prefix.length);
    entered.add(request);
    app.routing(request, response);
  });
  app.server.once('close', () => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
}
