import { readFile } from 'node:fs/promises';
import { HubApi } from '../bus/hub-api.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { readLocalLogin } from './local-login.ts';

async function clientCertificate(): Promise<string | undefined> {
  const file = process.env.SIGNALBOX_CLIENT_CERT;
  if (!file) return undefined;
  return readFile(file, 'utf8').catch((error: unknown) => {
    throw new UsageError(`Cannot read SIGNALBOX_CLIENT_CERT: ${messageOf(error)}`);
  });
}

/** A hub's API, with the login that a command has. */
export class HubClient extends HubApi {
  /** SIGNALBOX_URL and SIGNALBOX_TOKEN reach a hub on another machine. */
  static async for({ config }: { config: string }): Promise<HubClient> {
    const { SIGNALBOX_URL: url, SIGNALBOX_TOKEN: token } = process.env;
    if (url && !token) throw new UsageError('SIGNALBOX_URL is set, so set SIGNALBOX_TOKEN too.');
    const login = url && token ? { url, token } : await readLocalLogin(config);
    return new HubClient({ ...login, token: token || login.token, certificate: await clientCertificate() });
  }
}
