import { z } from 'zod';
import type { Check } from '../../schemas/ports/adapter.ts';
import { Account, Listed, Repo } from '../kit/forge/github-style/payloads.ts';
import { repositoryPath } from '../kit/forge/github-style/repository.ts';
import type { Rest } from '../kit/forge/rest.ts';

/** A token or an app. */
export interface Credential {
  login(signal?: AbortSignal): Promise<string>;
  tokenFor(repository: string): Promise<string>;
  /** The API, as we may call it for this repository. */
  restFor(repository: string): Rest;
  repositories(): AsyncIterable<z.infer<typeof Listed>>;
  permissions(repository: string): Promise<Omit<Check, 'subject'>>;
}

export function tokenCredential(api: Rest, token: string): Credential {
  const rest = api.within({ authorize: (send) => send(`Bearer ${token}`) });
  return {
    login: async (signal) => (await rest.within({ signal }).get(Account, '/user')).login,
    tokenFor: async () => token,
    restFor: () => rest,
    repositories: () => rest.list(Listed, '/user/repos'),

    async permissions(repository) {
      const path = repositoryPath(repository);
      const Rights = Repo.extend({ permissions: z.object({ push: z.boolean() }).optional() });
      const { permissions } = await rest.get(Rights, path);
      // Only a classic token says what it may do.
      const scopes = (await rest.send({ path })).headers['x-oauth-scopes'];
      if (scopes !== undefined && !/\b(public_)?repo(,|$)/.test(String(scopes)))
        return { ok: false, detail: 'the token cannot comment. Give it the scope "repo".' };
      if (permissions?.push === false)
        return {
          ok: false,
          detail: "the token's user cannot tell who is a maintainer. Give it the role Write.",
        };
      const unchecked = scopes === undefined ? '; GitHub does not tell whether this token may write' : '';
      return { ok: true, detail: `it can be read${unchecked}` };
    },
  };
}
