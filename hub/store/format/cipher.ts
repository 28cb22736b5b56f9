import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const FIRST_BLOCK = Buffer.of(1);

/** HKDF-Expand with SHA-256. Our keys are already uniformly random, so RFC 5869 lets us skip the extract step. */
export const deriveKey = (key: Buffer, purpose: string): Buffer =>
  createHmac('sha256', key).update(purpose).update(FIRST_BLOCK).digest();

let unusedRandom = Buffer.alloc(0);

/** Asking for random bytes costs more than encrypting a record, so they are fetched in bulk. */
function nextNonce(): Buffer {
  if (unusedRandom.length === 0) unusedRandom = randomBytes(256 * NONCE_BYTES);
  const nonce = unusedRandom.subarray(0, NONCE_BYTES);
  unusedRandom = unusedRandom.subarray(NONCE_BYTES);
  return nonce;
}

/** AES-256-GCM: a random nonce, the ciphertext, the tag. It opens only with the same `context`. */
export function encrypt(key: Buffer, plaintext: Buffer, context: string): Buffer {
  const nonce = nextNonce();
  const cipher = createCipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES });
  cipher.setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
}

export function decrypt(key: Buffer, sealed: Uint8Array, context: string): Buffer {
  if (sealed.length < NONCE_BYTES + TAG_BYTES) throw new Error('the ciphertext is cut short');
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES), {
    authTagLength: TAG_BYTES,
  });
  decipher.setAAD(Buffer.from(context));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const plaintext = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
  decipher.final();
  return plaintext;
}
