import { z } from 'zod';
import type { VaultSettings } from '../../../schemas/config/keys.ts';
import { readSettingFile, type VaultClient, VaultRefusal, type VaultRequest } from './vault-client.ts';

const Granted = z.object({
  auth: z.object({ client_token: z.string(), lease_duration: z.number(), renewable: z.boolean() }),
});
const LookedUp = z.object({ data: z.object({ ttl: z.number(), renewable: z.boolean().default(false) }) });

interface Lease {
  token: string;
  seconds: number;
  isRenewable: boolean;
  dueAt: number;
}

/** A lease of no length is for ever. */
const leaseOf = (token: string, seconds: number, isRenewable: boolean): Lease => ({
  token,
  seconds,
  isRenewable,
  dueAt: seconds > 0 ? performance.now() + (seconds * 1000) / 2 : Number.POSITIVE_INFINITY,
});

/** Stays logged in to Vault. Files are read at each login, because what they hold gets replaced. */
export class VaultSession {
  #lease: Lease | undefined;
  #loggingIn: Promise<Lease> | undefined;

  constructor(
    private readonly client: VaultClient,
    private readonly settings: VaultSettings,
  ) {}

  async send<Answer>(request: VaultRequest<Answer>): Promise<Answer> {
    const { token } = this.#lease ?? (await this.#logIn());
    try {
      return await this.client.send(request, token);
    } catch (error) {
      if (!(error instanceof VaultRefusal && error.status === 403)) throw error;
      // The token may have expired or been revoked.
      return this.client.send(request, (await this.#logIn()).token);
    }
  }

  /** Half way through the lease, renews it or else logs in afresh. */
  async keepAlive(): Promise<void> {
    const lease = this.#lease;
    if (lease && performance.now() < lease.dueAt) return;
    if (!(lease?.isRenewable && (await this.#renew(lease)))) await this.#logIn();
  }

  async #renew({ token, seconds }: Lease): Promise<boolean> {
    try {
      const { auth } = await this.client.send(
        { path: 'auth/token/renew-self', body: {}, answer: Granted },
        token,
      );
      // Near the token's greatest age, Vault still says yes but grants less.
      if (auth.lease_duration < seconds) return false;
      this.#lease = leaseOf(token, auth.lease_duration, auth.renewable);
      return true;
    } catch (error) {
      if (error instanceof VaultRefusal) return false;
      throw error;
    }
  }

  #logIn(): Promise<Lease> {
    this.#loggingIn ??= this.#newLease()
      .then((lease) => {
        this.#lease = lease;
        return lease;
      })
      .finally(() => {
        this.#loggingIn = undefined;
      });
    return this.#loggingIn;
  }

  async #newLease(): Promise<Lease> {
    const { appRole, kubernetes, tokenFile } = this.settings;
    if (appRole) {
      const { mount, roleId, secretId, secretIdFile } = appRole;
      const secret = secretIdFile ? await readSettingFile('appRole.secretIdFile', secretIdFile) : secretId;
      return this.#exchange(mount, { role_id: roleId, secret_id: secret });
    }
    if (kubernetes) {
      const { mount, role, jwtFile } = kubernetes;
      return this.#exchange(mount, { role, jwt: await readSettingFile('kubernetes.jwtFile', jwtFile) });
    }
    const token = tokenFile ? await readSettingFile('tokenFile', tokenFile) : (this.settings.token ?? '');
    const { data } = await this.client.send({ path: 'auth/token/lookup-self', answer: LookedUp }, token);
    return leaseOf(token, data.ttl, data.renewable);
  }

  async #exchange(mount: string, body: object): Promise<Lease> {
    const { auth } = await this.client.send({ path: `auth/${mount}/login`, body, answer: Granted });
    return leaseOf(auth.client_token, auth.lease_duration, auth.renewable);
  }
}
