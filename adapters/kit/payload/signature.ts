import { createHmac } from 'node:crypto';
import { isSameSecret } from '../../../text/same-secret.ts';

/** Whether `signature` is the hexadecimal HMAC-SHA256 of the parts, after `prefix`. */
export function isHmacOf(
  signature: string | undefined,
  secret: string,
  parts: (string | Buffer)[],
  prefix = '',
): boolean {
  if (!signature) return false;
  const hmac = createHmac('sha256', secret);
  for (const part of parts) hmac.update(part);
  return isSameSecret(signature.toLowerCase(), prefix + hmac.digest('hex'));
}

/** The `webhook-signature` of the Standard Webhooks specification. A `whsec_` secret is base64; any other is used as it is. */
export function standardSignature(
  secret: string,
  id: string,
  timestamp: string,
  body: string | Buffer,
): string {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
}
