import { once } from 'node:events';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import { urlToHttpOptions } from 'node:url';

const MOST_CONNECTIONS = 256;
const MOST_REFUSALS_KEPT = 10;

/** All that a download needs. Others, such as `Trailer`, can make Node.js throw as it sends them. */
const PASSED_ON = /^(accept(-encoding)?|user-agent|range|location|content-(type|encoding|range))$/;

const passedOn = (headers: IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED_ON.test(name)));

const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === 'https:' ? 443 : 80);
const addressOf = (url: URL): string => `${url.hostname}:${portOf(url)}`;

/** An HTTP proxy on a Unix socket. It connects to the listed registries' hosts and ports, and to nothing else. */
export class RegistryProxy {
  /** The first addresses that were asked for in vain. */
  readonly refused = new Set<string>();
  readonly socket: string;
  readonly #clients = new Set<Duplex>();
  readonly #server = createServer((incoming, response) => this.#forward(incoming, response))
    .on('connect', (incoming, client, head) => this.#tunnel(incoming, client, head))
    .on('connection', (client) => {
      this.#clients.add(client);
      client.on('error', () => client.destroy()).on('close', () => this.#clients.delete(client));
    });

  private constructor(
    dir: string,
    private readonly registries: URL[],
  ) {
    this.socket = join(dir, 'proxy');
    this.#server.maxConnections = MOST_CONNECTIONS;
  }

  static async with<Result>(
    registries: URL[],
    work: (proxy: RegistryProxy) => Promise<Result>,
  ): Promise<Result> {
    const dir = await mkdtemp(join(tmpdir(), 'signalbox-proxy-'));
    const proxy = new RegistryProxy(dir, registries);
    try {
      await once(proxy.#server.listen({ path: proxy.socket, writableAll: true }), 'listening');
      // The sandbox of a hub that runs as root is another user's.
      if (process.getuid?.() === 0) await chmod(dir, 0o711);
      return await work(proxy);
    } finally {
      proxy.#server.close();
      for (const client of proxy.#clients) client.destroy();
      await rm(dir, { recursive: true, force: true });
    }
  }

  /** Connections go to the listed URL's own host, never to a client's spelling of it. */
  #registryAt(target: URL | null): URL | undefined {
    if (!target) return undefined;
    const registry = this.registries.find((each) => addressOf(each) === addressOf(target));
    if (!registry && this.refused.size < MOST_REFUSALS_KEPT) this.refused.add(addressOf(target));
    return registry;
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const { url = '', method, headers } = incoming;
    const target = URL.parse(url.startsWith('/') ? `http://${headers.host}${url}` : url);
    const registry = this.#registryAt(target);
    if (!target || registry?.protocol !== 'http:') {
      response.writeHead(403).end('This is not a listed registry.\n');
      return;
    }
    if (method !== 'GET' && method !== 'HEAD') {
      response.writeHead(405).end('An install may only download.\n');
      return;
    }
    const { hostname, port } = urlToHttpOptions(registry);
    const path = target.pathname + target.search;
    const outgoing = request({ hostname, port, path, method, headers: passedOn(headers), agent: false });
    outgoing.on('response', (answer) => {
      const { statusCode = 0 } = answer;
      pipeline(
        answer,
        response.writeHead(statusCode < 200 ? 502 : statusCode, passedOn(answer.headers)),
        () => {},
      );
    });
    outgoing.on('error', () => response.destroy()).end();
    response.on('close', () => outgoing.destroy());
  }

  #tunnel({ url }: IncomingMessage, client: Duplex, head: Buffer): void {
    const registry = this.#registryAt(URL.parse(`https://${url}`));
    if (!registry) {
      client.end('HTTP/1.1 403 Not a listed registry\r\n\r\n');
      return;
    }
    const upstream = connect(portOf(registry), urlToHttpOptions(registry).hostname ?? '', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      upstream.write(head);
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', () => client.destroy());
    client.on('close', () => upstream.destroy());
  }
}
