import { z } from 'zod';
import type { VaultSettings } from '../../../schemas/config/keys.ts';
import { UsageError } from '../../../schemas/errors.ts';
import { VaultClient, VaultRefusal } from './vault-client.ts';
import { VaultSession } from './vault-session.ts';
import type { KeyWrapper } from './wrapper.ts';

const Details = z.object({ data: z.object({ latest_version: z.int() }) });
const Encrypted = z.object({ data: z.object({ ciphertext: z.string() }) });
const Decrypted = z.object({ data: z.object({ plaintext: z.base64() }) });

/** Wraps keys with a key in Vault's transit engine, which never leaves Vault. */
export class Transit implements KeyWrapper {
  private constructor(
    private readonly session: VaultSession,
    private readonly mount: string,
    private readonly key: string,
  ) {}

  static async connect(settings: VaultSettings): Promise<Transit> {
    const session = new VaultSession(await VaultClient.create(settings), settings);
    return new Transit(session, settings.mount, settings.key);
  }

  async wrap(key: Buffer): Promise<string> {
    // Given a strong enough token, `encrypt` would make a missing key and so hide a typo.
    await this.current();
    const body = { plaintext: key.toString('base64') };
    return (await this.session.send({ path: this.#path('encrypt'), body, answer: Encrypted })).data
      .ciphertext;
  }

  async unwrap(ciphertext: string): Promise<Buffer> {
    const { data } = await this.session
      .send({ path: this.#path('decrypt'), body: { ciphertext }, answer: Decrypted })
      .catch(explain(400, (refusal) => `Vault's key does not open this journal. ${refusal.message}`));
    return Buffer.from(data.plaintext, 'base64');
  }

  async current(): Promise<string> {
    const path = this.#path('keys');
    const { data } = await this.session
      .send({ path, answer: Details })
      .catch(
        explain(
          404,
          () =>
            `Vault has no key ${path}. Correct keys.vault or, for a new key, run "vault write -f ${path}".`,
        ),
      );
    return this.#name(`v${data.latest_version}`);
  }

  async nameOf(ciphertext: string): Promise<string> {
    return this.#name(ciphertext.split(':')[1]);
  }

  async rotate(): Promise<void> {
    await this.session.send({ path: `${this.#path('keys')}/rotate`, body: {}, answer: z.unknown() });
  }

  keepAlive(): Promise<void> {
    return this.session.keepAlive();
  }

  #path(operation: string): string {
    return `${this.mount}/${operation}/${this.key}`;
  }

  #name(version: string | undefined): string {
    return `Vault ${this.mount}/${this.key} ${version}`;
  }
}

const explain =
  (status: number, describe: (refusal: VaultRefusal) => string) =>
  (error: unknown): never => {
    throw error instanceof VaultRefusal && error.status === status ? new UsageError(describe(error)) : error;
  };
