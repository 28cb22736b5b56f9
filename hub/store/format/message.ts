import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { headers, type MsgHdrs } from '@nats-io/transport-node';
import type { Label } from './label.ts';

const LABEL_HEADER = 'Signalbox-Label';
const PROOF_HEADER = 'Signalbox-Proof';

/** A journal message exactly as it is stored. */
export interface StoredMessage {
  subject: string;
  /** The JSON text of a `Label`. */
  label: string;
  /** Shows that a hub wrote it, without decrypting it. */
  proof: string;
  payload: Uint8Array;
}

export function fromNats(
  message: { subject: string; data: Uint8Array },
  found: MsgHdrs | undefined,
): StoredMessage {
  return {
    subject: message.subject,
    label: found?.get(LABEL_HEADER) ?? '',
    proof: found?.get(PROOF_HEADER) ?? '',
    payload: message.data,
  };
}

export function headersOf({ label, proof }: StoredMessage): MsgHdrs {
  const all = headers();
  all.set(LABEL_HEADER, label);
  all.set(PROOF_HEADER, proof);
  return all;
}

export const isSameMessage = (a: StoredMessage, b: StoredMessage): boolean =>
  a.subject === b.subject &&
  a.label === b.label &&
  a.proof === b.proof &&
  Buffer.compare(a.payload, b.payload) === 0;

/** The associated data of a message's encryption. */
export const contextOf = ({ subject, label }: Pick<StoredMessage, 'subject' | 'label'>): string =>
  `${subject}\n${label}\n`;

/** The hash that seals sign, in base64url. */
export const digestOf = (message: Omit<StoredMessage, 'proof'>): string =>
  hash('sha256', Buffer.concat([Buffer.from(contextOf(message)), message.payload]), 'base64url');

export const proofOf = (digest: string, key: Buffer): string =>
  createHmac('sha256', key).update(digest).digest('base64url');

/** The label, if a hub with this key wrote the message and nothing in it has changed. */
export function authenticLabel(message: StoredMessage, digest: string, key: Buffer): Label | undefined {
  const expected = Buffer.from(proofOf(digest, key));
  const found = Buffer.from(message.proof);
  return found.length === expected.length && timingSafeEqual(found, expected)
    ? JSON.parse(message.label)
    : undefined;
}
