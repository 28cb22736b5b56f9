import { readFile } from 'node:fs/promises';
import { rootCertificates } from 'node:tls';
import nodeVault from 'node-vault';
import { z } from 'zod';
import type { VaultSettings } from '../../../schemas/config/keys.ts';
import { codeOf, messageOf, Unavailable, UsageError } from '../../../schemas/errors.ts';
import { parseOr } from '../../../schemas/parse.ts';
import { oneLine } from '../../../text/wording.ts';

const Failure = z.object({ response: z.object({ statusCode: z.number() }) });

/** Vault understood, and said no. */
export class VaultRefusal extends UsageError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface VaultRequest<Answer> {
  path: string;
  /** Without one, the request is a GET. */
  body?: object;
  answer: z.ZodType<Answer>;
}

export const readSettingFile = (setting: string, file: string): Promise<string> =>
  readFile(file, 'utf8').then(
    (text) => text.trim(),
    (error: unknown) => {
      throw new UsageError(`Cannot read keys.vault.${setting}: ${messageOf(error)}`);
    },
  );

/** node-vault, with checked answers and our own kinds of error. */
export class VaultClient {
  private constructor(private readonly client: nodeVault.client) {}

  static async create({ url, namespace, caFile, timeout }: VaultSettings): Promise<VaultClient> {
    const ca = caFile && [...rootCertificates, await readSettingFile('caFile', caFile)];
    // Left alone, node-vault prints keys under DEBUG, and lets VAULT_* variables turn off TLS checks or pick a token.
    const client = nodeVault({
      endpoint: url,
      debug() {},
      requestOptions: { timeout, strictSSL: true, ...(ca && { ca }) },
    });
    return new VaultClient(Object.assign(client, { namespace, pathPrefix: '', token: '' }));
  }

  async send<Answer>({ path, body, answer }: VaultRequest<Answer>, token?: string): Promise<Answer> {
    const options = { headers: token ? { 'X-Vault-Token': token } : {} };
    const sending = body ? this.client.write(path, body, options) : this.client.read(path, options);
    const received: unknown = await sending.catch((error: unknown) => {
      throw errorFor(path, error);
    });
    return parseOr(answer, received, () => new Unavailable(`the answer to ${path} is not Vault's`));
  }
}

/** The library's error holds the request with its secrets, so it is not kept as the cause. */
function errorFor(path: string, error: unknown): Error {
  const status = Failure.safeParse(error).data?.response.statusCode;
  const reason = oneLine(messageOf(error) || String(codeOf(error)));
  if (status === undefined) return new Unavailable(`Vault could not be reached: ${reason}`);
  // 412 comes from a standby that is behind, and 429 from a quota.
  if (status >= 500 || status === 412 || status === 429)
    return new Unavailable(`Vault cannot serve now: ${reason}`);
  return new VaultRefusal(status, `Vault refused ${path} (${reason}). Check keys.vault and its policy.`);
}
