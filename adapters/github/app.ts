import { type KeyObject, sign } from 'node:crypto';
import { z } from 'zod';
import { Listed } from '../kit/forge/github-style/payloads.ts';
import { repositoryPath } from '../kit/forge/github-style/repository.ts';
import { type Rest, wasAnswered } from '../kit/forge/rest.ts';
import type { Credential } from './credential.ts';

/** A token lasts an hour, and must outlast the clone that it is used for. */
const TOKEN_KEPT_MS = 45 * 60_000;

const Installation = z.object({ id: z.int(), permissions: z.record(z.string(), z.string()).default({}) });

const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
const ownerOf = (repository: string) => repository.toLowerCase().replace(/\/.*/, '');

/** It starts a minute ago and ends within ten, as GitHub asks, to allow for clocks that differ. */
function jwtOf(id: string, key: KeyObject): string {
  const now = Math.floor(Date.now() / 1000);
  const claims = `${encoded({ alg: 'RS256', typ: 'JWT' })}.${encoded({ iss: id, iat: now - 60, exp: now + 480 })}`;
  return `${claims}.${sign('sha256', Buffer.from(claims), key).toString('base64url')}`;
}

/** A GitHub App. It acts through one installation for each account that has installed it. */
export class App implements Credential {
  readonly #asApp: Rest;
  readonly #tokens = new Map<string, { token: Promise<string>; until: number }>();

  constructor(
    private readonly api: Rest,
    id: string,
    key: KeyObject,
  ) {
    this.#asApp = api.within({ authorize: (send) => send(`Bearer ${jwtOf(id, key)}`) });
  }

  async login(signal?: AbortSignal) {
    const { slug } = await this.#asApp.within({ signal }).get(z.object({ slug: z.string() }), '/app');
    return `${slug}[bot]`;
  }

  tokenFor(repository: string): Promise<string> {
    const owner = ownerOf(repository);
    const kept = this.#tokens.get(owner);
    if (kept && kept.until > performance.now()) return kept.token;

    const token = this.#installationOf(repository).then(({ id }) => this.#newToken(id));
    this.#tokens.set(owner, { token, until: performance.now() + TOKEN_KEPT_MS });
    token.catch(() => this.#tokens.delete(owner));
    return token;
  }

  restFor(repository: string): Rest {
    return this.api.within({
      authorize: async (send) => {
        const attempt = async () => send(`Bearer ${await this.tokenFor(repository)}`);
        return attempt().catch((error: unknown) => {
          if (!wasAnswered(error, 401)) throw error;
          // The token was revoked, or the app was installed anew.
          this.#tokens.delete(ownerOf(repository));
          return attempt();
        });
      },
    });
  }

  async *repositories() {
    const Page = z.object({ repositories: z.array(Listed) }).transform(({ repositories }) => repositories);
    for await (const { id } of this.#asApp.list(Installation, '/app/installations')) {
      const token = await this.#newToken(id);
      const rest = this.api.within({ authorize: (send) => send(`Bearer ${token}`) });
      yield* rest.pages(Page, '/installation/repositories');
    }
  }

  async permissions(repository: string) {
    const { permissions } = await this.#installationOf(repository);
    if (permissions.pull_requests === 'write' && permissions.contents)
      return { ok: true, detail: 'the app may read it and comment' };
    return {
      ok: false,
      detail:
        'give the app "Pull requests: write" and "Contents: read", and accept that in its installation.',
    };
  }

  #installationOf(repository: string) {
    return this.#asApp.get(Installation, `${repositoryPath(repository)}/installation`);
  }

  async #newToken(installation: number): Promise<string> {
    const path = `/app/installations/${installation}/access_tokens`;
    return (await this.#asApp.post(z.object({ token: z.string() }), path, {})).token;
  }
}
