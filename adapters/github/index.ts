import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Secret } from '../../schemas/config/values.ts';
import { messageOf } from '../../schemas/errors.ts';
import { defineAdapter } from '../../schemas/ports/adapter.ts';
import { forgeConnectionWithCi } from '../kit/forge/ci/connection.ts';
import { downloader } from '../kit/forge/ci/download.ts';
import { ForgeSettings } from '../kit/forge/connection.ts';
import type { Forge } from '../kit/forge/forge.ts';
import { unarchived } from '../kit/forge/github-style/payloads.ts';
import { Rest } from '../kit/forge/rest.ts';
import { gitHubActions } from './actions.ts';
import { App } from './app.ts';
import { type Credential, tokenCredential } from './credential.ts';
import { GitHubRepository } from './repository.ts';
import { receiver } from './webhook.ts';

const HEADERS = { accept: 'application/vnd.github+json' };

const AppSettings = z
  .strictObject({
    id: z
      .union([z.int(), z.string().min(1)])
      .transform(String)
      .describe("The GitHub App's id. An app takes the place of `token`"),
    privateKey: Secret.optional().describe('Its key, in PEM'),
    privateKeyFile: z.string().optional().describe('A file that holds that key'),
  })
  .transform(({ id, privateKey, privateKeyFile }, context) => {
    try {
      const pem = privateKeyFile ? readFileSync(privateKeyFile, 'utf8') : (privateKey ?? '');
      // An environment variable often holds the key on one line.
      return { id, key: createPrivateKey(pem.trim().replaceAll('\\n', '\n')) };
    } catch (error) {
      context.addIssue(`give the app's PEM key as privateKey or privateKeyFile (${messageOf(error)})`);
      return z.NEVER;
    }
  });

/** GitHub's own services have their API on a host of its own. Enterprise Server has one host for both. */
function cloneOriginOf(api: string): string {
  const url = new URL(api);
  url.hostname = url.hostname.replace(/^api\.(?=github\.com$|[\w-]+\.ghe\.com$)/, '');
  return url.origin;
}

const gitHub = (url: string, credential: Credential): Forge => ({
  component: 'github',
  cloneOrigin: cloneOriginOf(url),
  longestComment: 65_536,
  suggestionInfo: () => 'suggestion',
  login: (signal) => credential.login(signal),
  cloneLogin: async (repository) => `x-access-token:${await credential.tokenFor(repository)}`,
  repositories: () => unarchived(credential.repositories()),
  repository: (name, signal) => new GitHubRepository(name, credential, signal),
});

export default defineAdapter({
  settings: ForgeSettings.extend({ app: AppSettings.optional() }).refine(
    ({ token, app }) => !(token && app),
    {
      message: 'give either token or app, not both',
      path: ['app'],
    },
  ),

  connect({ url = 'https://api.github.com', token, app, ...http }, { name }) {
    const options = { ...http, url, service: 'GitHub' };
    const api = Rest.at({ ...options, headers: () => HEADERS });
    const credential = app ? new App(api, app.id, app.key) : token && tokenCredential(api, token);
    if (!credential) return { receiver };
    const actions = gitHubActions(credential, downloader(options));
    return { receiver, ...forgeConnectionWithCi(gitHub(url, credential), actions, name) };
  },
});
