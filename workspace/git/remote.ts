import { resolve } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { RepositorySettings } from '../../schemas/config/repository.ts';
import { Refused, Unauthenticated, Unavailable } from '../../schemas/errors.ts';
import type { Connection } from '../../schemas/ports/adapter.ts';
import { oneLine } from '../../text/wording.ts';
import { Git, GitFailure } from './git.ts';

const LONGEST_TRANSFER_MS = 30 * 60_000;

/** What git needs from the hub's environment to get through the network. */
const NETWORK_VARIABLES = [
  'http_proxy',
  'https_proxy',
  'no_proxy',
  'HTTPS_PROXY',
  'NO_PROXY',
  'SSH_AUTH_SOCK',
];

const SSH = 'ssh -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=20';

const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** The remote is there, but does not give out this commit. */
export class NotServed extends Refused {}

/** Where a repository is cloned from, and the credential for it. */
export class Remote {
  /** Holds no credential. */
  readonly url: string;
  readonly #isPath: boolean;
  readonly #ownAuthorization: string | undefined;

  constructor(
    private readonly settings: RepositorySettings,
    configDir: string,
    private readonly forge?: Connection,
  ) {
    const { url, user = 'git', token } = settings;
    // To git, a colon before any slash means a URL, or SSH's host:path.
    this.#isPath = !/^[^/]+:/.test(url);
    this.url = this.#isPath ? resolve(configDir, url) : url;
    if (/^https?:/i.test(url)) {
      if (!URL.canParse(url))
        throw new Refused('repo.url is not a valid URL; percent-encode any password in it');
      const parsed = new URL(url);
      if (parsed.username || parsed.password)
        this.#ownAuthorization = basic(unescapeUrl(parsed.username), unescapeUrl(parsed.password));
      this.url = parsed.origin + parsed.pathname;
    } else if (!this.#isPath) this.url = url.replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, '$1@');
    if (token) this.#ownAuthorization = basic(user, token);
  }

  /** Runs a command that talks to the remote: `git <command> <options> -- <url> <refs>`. */
  async run(git: Git, [command = '', ...options]: string[], refs: string[]): Promise<string> {
    const authorization = this.#ownAuthorization ?? (await this.forge?.cloneAuthorization?.(this.url));
    const { caFile, sshKeyFile } = this.settings;
    // A folder that the config names is trusted, whichever user owns it.
    if (this.#isPath && command !== 'push')
      options.push("--upload-pack=git -c 'safe.directory=*' upload-pack");
    try {
      return await git.text([command, ...options, '--', this.url, ...refs], {
        signal: AbortSignal.timeout(LONGEST_TRANSFER_MS),
        config: {
          // A pack appears all at once, so no reader finds a commit without its files.
          'fetch.unpackLimit': '1',
          'http.followRedirects': authorization ? 'false' : 'initial',
          'http.lowSpeedLimit': '1',
          'http.lowSpeedTime': '120',
          ...(authorization && { 'http.extraHeader': `Authorization: ${authorization}` }),
          ...(caFile && { 'http.sslCAInfo': caFile }),
        },
        env: {
          ...Object.fromEntries(NETWORK_VARIABLES.map((name) => [name, process.env[name]])),
          GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
          GIT_SSH_COMMAND: sshKeyFile ? `${SSH} -o IdentitiesOnly=yes -i "$SSH_KEY_FILE"` : SSH,
          GIT_SSH_VARIANT: 'ssh',
          SSH_KEY_FILE: sshKeyFile,
        },
      });
    } catch (error) {
      if (error instanceof GitFailure) throw this.#explain(error.message);
      throw error instanceof DOMException ? new Unavailable(`${this.url} did not answer in time`) : error;
    }
  }

  async branches(): Promise<number> {
    return (await this.run(new Git('/'), ['ls-remote', '--heads'], [])).split('\n').length - 1;
  }

  answers(): Promise<boolean> {
    return this.branches().then(
      () => true,
      () => false,
    );
  }

  #explain(complaint: string): Error {
    const { url } = this;
    if (/could not read Username|Authentication failed|error: 40[13]|Permission denied \(/.test(complaint))
      return new Unauthenticated(
        `${url} refused access; set repo.token, repo.sshKeyFile or the forge's token`,
      );
    if (/error: 30\d/.test(complaint))
      return new Refused(`${url} redirects, and a credential never follows; set repo.url to the new address`);
    if (/Host key verification failed/.test(complaint))
      return new Refused(`the SSH host of ${url} is unknown or has changed; add its key to known_hosts`);
    if (
      /repository.* not found|does not appear to be a git repository|transport '.*' not allowed/i.test(
        complaint,
      )
    )
      return new Refused(`there is no repository at ${url}; check repo.url`);
    if (
      /not our ref|unadvertised object|find remote ref|no such remote ref|Cannot obtain needed/.test(
        complaint,
      )
    )
      return new NotServed(`${url} does not have that commit`);
    return new Unavailable(`git failed on ${url}: ${oneLine(complaint, 300)}`);
  }
}
