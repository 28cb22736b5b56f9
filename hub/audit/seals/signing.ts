import { createPrivateKey, createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import type { Keyring } from '../../store/keys/keyring.ts';

/** What comes before an Ed25519 seed in its PKCS #8 form (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');
const SIGNATURE = /^[0-9a-f]{128}$/;

/** Part of what is signed, so that a signature made for one thing is worthless on another. */
type Purpose = 'seal' | 'bundle';

const signedBytes = (purpose: Purpose, text: string) => Buffer.from(`signalbox ${purpose}\n${text}`);

/** The public half of the audit key. */
export class Verifier {
  readonly pem: string;
  readonly id: string;
  readonly #key: KeyObject;

  /** Throws unless it is given an Ed25519 key. */
  constructor(key: KeyObject | string) {
    this.#key = createPublicKey(key);
    if (this.#key.asymmetricKeyType !== 'ed25519') throw new Error('it is not an Ed25519 key');
    this.pem = this.#key.export({ type: 'spki', format: 'pem' }).toString();
    this.id = hash('sha256', this.#key.export({ type: 'spki', format: 'der' })).slice(0, 16);
  }

  accepts(purpose: Purpose, text: string, signature: string): boolean {
    // Node reads hexadecimal leniently, which would let two spellings pass as one signature.
    if (!SIGNATURE.test(signature)) return false;
    return verify(null, signedBytes(purpose, text), this.#key, Buffer.from(signature, 'hex'));
  }
}

/** The audit key. It comes from the root key, so all hubs of a store have the same, and it never changes. */
export class Signer extends Verifier {
  readonly #secret: KeyObject;

  constructor(keyring: Pick<Keyring, 'derive'>) {
    const pkcs8 = Buffer.concat([PKCS8_PREFIX, keyring.derive('audit signatures')]);
    const secret = createPrivateKey({ key: pkcs8, format: 'der', type: 'pkcs8' });
    super(secret);
    this.#secret = secret;
  }

  sign(purpose: Purpose, text: string): string {
    return sign(null, signedBytes(purpose, text), this.#secret).toString('hex');
  }
}
