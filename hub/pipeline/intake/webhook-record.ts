import { isUtf8 } from 'node:buffer';
import type { Labels } from '../../../schemas/names.ts';
import type { Webhook } from '../../../schemas/ports/receive.ts';
import { now, type RecordOf } from '../../../schemas/records.ts';
import type { Redact } from '../../policy/redact.ts';

/** A signature counts too: with the body, it would let a reader send the webhook again. */
const CREDENTIAL = /auth|cookie|token|secret|signature|password|api.?key|jwt/i;

const withoutCredentials = (fields: Readonly<Labels>): Labels =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !CREDENTIAL.test(name)));

/** The webhook as it was received, less its credentials. */
export function webhookRecord(connection: string, webhook: Webhook, redact: Redact): RecordOf<'webhook'> {
  const encoding = isUtf8(webhook.body) ? 'utf8' : 'base64';
  return {
    kind: 'webhook',
    time: now(),
    connection,
    endpoint: webhook.endpoint,
    headers: redact(withoutCredentials(webhook.headers)),
    query: redact(withoutCredentials(webhook.query)),
    body: webhook.body.toString(encoding),
    encoding,
  };
}
