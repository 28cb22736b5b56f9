import { defineAdapter } from '../../schemas/ports/adapter.ts';
import type { Receiver } from '../../schemas/ports/receive.ts';
import { ForgeSettings, forgeConnection } from '../kit/forge/connection.ts';
import type { Forge } from '../kit/forge/forge.ts';
import { Account, Listed, unarchived } from '../kit/forge/github-style/payloads.ts';
import { repositoryPath } from '../kit/forge/github-style/repository.ts';
import { kindOf, payloadOf, translateEvent } from '../kit/forge/github-style/webhook.ts';
import { apiBase, Rest } from '../kit/forge/rest.ts';
import { readJson } from '../kit/payload/json.ts';
import { isHmacOf } from '../kit/payload/signature.ts';
import { GiteaRepository } from './repository.ts';

const receiver: Receiver = {
  // Unlike GitHub, Gitea signs the JSON even when it sends it inside a form.
  verify: ({ headers, body }, secret) =>
    'x-gitea-signature' in headers && isHmacOf(headers['x-gitea-signature'], secret, [payloadOf(body)]),
  translate({ headers, body }) {
    const json = readJson(payloadOf(body));
    return translateEvent('gitea', headers['x-gitea-event'] ?? kindOf(json), json);
  },
};

const gitea = (rest: Rest, url: string, token: string): Forge => ({
  component: 'gitea',
  cloneOrigin: new URL(url).origin,
  longestComment: 65_536,
  // Gitea has no button to apply one.
  suggestionInfo: () => '',
  login: async (signal) => (await rest.within({ signal }).get(Account, '/user')).login,
  cloneLogin: async () => `oauth2:${token}`,
  repositories: () => unarchived(rest.list(Listed, '/user/repos')),
  repository: (name, signal) =>
    new GiteaRepository(name, rest.within({ path: repositoryPath(name), signal })),
});

export default defineAdapter({
  settings: ForgeSettings.refine(({ token, url }) => !token || url, {
    message: 'is missing; a token needs the address of your Gitea',
    path: ['url'],
  }),

  connect({ url, token, ...http }, { name }) {
    const basics = { receiver, ownerPatterns: 'regex' } as const;
    if (!url || !token) return basics;
    const headers = () => ({ authorization: `token ${token}` });
    const rest = Rest.at({ ...http, url: apiBase(url, '/api/v1'), service: 'Gitea', headers });
    return { ...basics, ...forgeConnection(gitea(rest, url, token), name) };
  },
});
