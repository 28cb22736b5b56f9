import { z } from 'zod';
import { defineAdapter } from '../../schemas/ports/adapter.ts';
import { forgeConnectionWithCi } from '../kit/forge/ci/connection.ts';
import { downloader } from '../kit/forge/ci/download.ts';
import { ForgeSettings } from '../kit/forge/connection.ts';
import type { Forge } from '../kit/forge/forge.ts';
import { apiBase, Rest } from '../kit/forge/rest.ts';
import { Account } from './payloads.ts';
import { gitLabCi } from './pipelines.ts';
import { GitLabRepository } from './repository.ts';
import { receiver } from './webhook.ts';

const Listed = z
  .object({ path_with_namespace: z.string(), http_url_to_repo: z.string() })
  .transform((project) => ({ name: project.path_with_namespace, url: project.http_url_to_repo }));

const gitLab = (rest: Rest, url: string, token: string): Forge => ({
  component: 'gitlab',
  cloneOrigin: new URL(url).origin,
  // GitLab takes a million characters, which nobody would read.
  longestComment: 65_536,
  suggestionInfo: ({ line, endLine }) => `suggestion:-0+${endLine - line}`,
  login: async (signal) => (await rest.within({ signal }).get(Account, '/user')).login,
  cloneLogin: async () => `oauth2:${token}`,
  repositories: () => rest.list(Listed, '/projects', { membership: true, archived: false, simple: true }),
  repository: (name, signal) => new GitLabRepository(name, rest.within({ signal })),
});

export default defineAdapter({
  settings: ForgeSettings,

  connect({ url = 'https://gitlab.com', token, ...http }, { name }) {
    if (!token) return { receiver };
    const headers = () => ({ 'private-token': token });
    const options = { ...http, url: apiBase(url, '/api/v4'), service: 'GitLab' };
    const rest = Rest.at({ ...options, headers });
    const ci = gitLabCi(rest, downloader(options));
    return { receiver, ...forgeConnectionWithCi(gitLab(rest, url, token), ci, name) };
  },
});
