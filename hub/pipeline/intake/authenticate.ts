import type { Project } from '../../../schemas/config/project.ts';
import { NotFound, Unauthenticated } from '../../../schemas/errors.ts';
import type { Receiver, Webhook } from '../../../schemas/ports/receive.ts';
import { isSameSecret } from '../../../text/same-secret.ts';
import type { Setup } from '../../policy/setup.ts';

/** Who a webhook speaks for: its whole connection, or only the projects whose upload secret it carried. */
export type Authority = 'connection' | Project[];

type Head = Omit<Webhook, 'body'>;

const EMPTY = Buffer.alloc(0);

function presentedSecret({ headers }: Webhook): string | undefined {
  const [, scheme, value = ''] = headers.authorization?.match(/^(bearer|basic) +(.+)$/i) ?? [];
  if (scheme?.toLowerCase() !== 'basic') return scheme && value;
  const login = Buffer.from(value, 'base64').toString();
  return login.slice(login.indexOf(':') + 1);
}

function authorityOf(
  setup: Setup,
  connection: string,
  receiver: Receiver,
  webhook: Webhook,
): Authority | undefined {
  const presented = presentedSecret(webhook);
  const proves = (secret: string) =>
    (presented !== undefined && isSameSecret(presented, secret)) || receiver.verify?.(webhook, secret);

  if (setup.config.connections[connection]?.webhookSecret.some(proves)) return 'connection';
  if (webhook.endpoint === undefined) return undefined;
  const projects = [...setup.config.projects.values()].filter(({ uploadSecret }) =>
    uploadSecret?.some(proves),
  );
  return projects.length > 0 ? projects : undefined;
}

function receiverOf(setup: Setup, connection: string, { endpoint }: Head): Receiver {
  const receiver = setup.connections.get(connection)?.receiver;
  if (!receiver) throw new NotFound('no connection of this name takes webhooks');
  if (endpoint !== undefined && !receiver.uploads?.includes(endpoint))
    throw new NotFound('this connection has no such upload');
  return receiver;
}

const refusal = () =>
  new Unauthenticated(
    "the signature or secret is missing or wrong; send the connection's webhookSecret as a Bearer token or Basic password",
  );

/** What the headers alone show. A signature can be checked only on the whole body, so until then anyone may have sent it. */
export function standingOf(setup: Setup, connection: string, head: Head): 'proven' | 'signed' {
  const receiver = receiverOf(setup, connection, head);
  if (authorityOf(setup, connection, receiver, { ...head, body: EMPTY })) return 'proven';
  if (receiver.verify && Object.keys(head.headers).some((name) => name.includes('signature')))
    return 'signed';
  throw refusal();
}

export function authenticate(setup: Setup, connection: string, webhook: Webhook) {
  const receiver = receiverOf(setup, connection, webhook);
  const authority = authorityOf(setup, connection, receiver, webhook);
  if (!authority) throw refusal();
  return { receiver, authority };
}
