import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import type { Subscription } from '@nats-io/transport-node';
import { Link } from './link.ts';
import { endOfTurn } from './turn.ts';

const CANCELLED = 'notifications/cancelled';

/** The SDK checks the rest of a message's shape. */
const isMessage = (value: unknown): value is JSONRPCMessage =>
  typeof value === 'object' && value !== null && 'jsonrpc' in value;

abstract class NatsTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];

  protected readonly inbox = Link.newAddress();
  protected subscriptions: Subscription[] = [];

  constructor(
    protected readonly link: Link,
    protected readonly service: string,
  ) {}

  abstract start(): Promise<void>;
  abstract send(message: JSONRPCMessage): Promise<void>;

  async close(): Promise<void> {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
    this.onclose?.();
  }
}

/** An MCP client's way to a service. One of the service's replicas takes each request; all hear a notification. */
export class NatsClientTransport extends NatsTransport {
  async start(): Promise<void> {
    this.subscriptions = [
      this.link.listen(this.inbox, (message) => isMessage(message) && this.onmessage?.(message)),
    ];
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const json = JSON.stringify(message);
    await endOfTurn();
    if (!('id' in message)) this.link.send(json, `${this.service}.all`, this.inbox);
    else if (Link.isLarge(json)) this.#withOneReplica((replica) => this.link.send(json, replica, this.inbox));
    else this.link.send(json, `${this.service}.any`, this.inbox);
  }

  /** The parts of a large request must all reach the same replica, so first let one of them speak up. */
  #withOneReplica(use: (replica: string) => void): void {
    const address = Link.newAddress();
    const subscription = this.link.listen(address, (_, replica) => use(replica));
    subscription.unsubscribe(1);
    setTimeout(() => subscription.unsubscribe(), 60_000).unref();
    this.link.send('null', `${this.service}.who`, address);
  }
}

/** One replica of an MCP service. It serves many clients, so a request's id carries its client's address. */
export class NatsServerTransport extends NatsTransport {
  #shared: Subscription[] = [];

  async start(): Promise<void> {
    const { link, service, inbox } = this;
    const receive = (message: unknown, client: string) =>
      isMessage(message) && this.#receive(message, client);
    this.#shared = [
      link.listen(`${service}.any`, receive, { shared: true }),
      link.listen(`${service}.who`, (_, client) => link.send('null', client, inbox), { shared: true }),
    ];
    this.subscriptions = [
      ...this.#shared,
      link.listen(`${service}.all`, receive),
      link.listen(inbox, receive),
    ];
  }

  /** Leaves new requests to the other replicas, and goes on answering those in hand. */
  async stopTakingRequests(): Promise<void> {
    await Promise.all(this.#shared.map((subscription) => subscription.drain()));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message) throw new Error('a service on the bus only answers');
    const [client, id] = JSON.parse(String(message.id)) as [string, string | number];
    const json = JSON.stringify({ ...message, id });
    await endOfTurn();
    this.link.send(json, client, this.inbox);
  }

  #receive(message: JSONRPCMessage, client: string): void {
    if (!('method' in message)) return;
    if ('id' in message) {
      this.onmessage?.({ ...message, id: JSON.stringify([client, message.id]) });
    } else if (message.method === CANCELLED) {
      this.onmessage?.({
        ...message,
        params: { requestId: JSON.stringify([client, message.params?.requestId]) },
      });
    } else {
      this.onmessage?.(message);
    }
  }
}
