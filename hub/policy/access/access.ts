import type { IncomingHttpHeaders } from 'node:http';
import { userInfo } from 'node:os';
import { z } from 'zod';
import { NO_LOGIN } from '../../../schemas/api/pages.ts';
import type { Config } from '../../../schemas/config/index.ts';
import { Unauthenticated } from '../../../schemas/errors.ts';
import { isSameSecret } from '../../../text/same-secret.ts';
import type { State } from '../../store/state/state.ts';
import { cookieIn, requireOwnPage } from './browser.ts';
import { newSecret } from './digest.ts';
import { rightsOf } from './groups.ts';
import type { Principal } from './principal.ts';
import { type Credential, Sessions } from './sessions.ts';
import { proofOf, Tokens } from './tokens.ts';

const NOT_VALID = 'this token is unknown or revoked';

function localCredential(): Credential {
  try {
    return { kind: 'local', user: userInfo().username };
  } catch {
    // A container's user often has a number and no name.
    return { kind: 'local', user: String(process.getuid?.()) };
  }
}

export const bearerIn = ({ authorization }: IncomingHttpHeaders): string | undefined =>
  authorization?.match(/^bearer +(.+)$/i)?.[1];

/** Tells who a request comes from. */
export class Access {
  /** For commands on this machine. It is new at each start, and lies in a file that only the hub's user can read. */
  readonly localToken = newSecret();
  readonly tokens: Tokens;
  readonly sessions: Sessions;
  /** A host's ports share their cookies, so the name tells this journal's hubs from others. */
  readonly cookieName: string;
  readonly #local = localCredential();

  constructor(
    private readonly state: State,
    private readonly settings: Config['access'],
    private readonly publicUrl: () => string | undefined,
    journalId: string,
  ) {
    this.cookieName = `signalbox_${journalId.slice(0, 8)}`;
    this.tokens = new Tokens(state);
    this.sessions = new Sessions(state, settings.sessionLasts);
  }

  async identify(headers: IncomingHttpHeaders): Promise<Principal> {
    const token = bearerIn(headers);
    if (token) return this.principalOf(this.credentialOf(token));

    const session = cookieIn(headers, this.cookieName);
    if (!session) throw new Unauthenticated(NO_LOGIN);
    requireOwnPage(headers, this.publicUrl());
    const credential = await this.sessions.credentialOf(session);
    if (!credential) throw new Unauthenticated('your session has ended');
    return this.principalOf(credential, 'the token that you logged in with was revoked');
  }

  credentialOf(token: string): Credential {
    const proof = proofOf(token);
    if (proof) return { kind: 'token', ...proof };
    if (isSameSecret(token, this.localToken)) return this.#local;
    throw new Unauthenticated(NOT_VALID);
  }

  async principalOf(credential: Credential, ifTokenIsGone = NOT_VALID): Promise<Principal> {
    switch (credential.kind) {
      case 'local':
        return { name: `local:${credential.user}`, role: 'admin', projects: ['*'] };
      case 'token': {
        const holder = await this.tokens.holder(credential);
        if (!holder) throw new Unauthenticated(ifTokenIsGone);
        return holder;
      }
      case 'oidc': {
        const rights = rightsOf(credential.groups, this.settings.oidc);
        if (!rights) throw new Unauthenticated('none of your groups has a role here');
        return { name: `oidc:${credential.user}`, ...rights };
      }
    }
  }

  /** The code follows a `#`, so it reaches no proxy's log, and a link preview cannot spend it. */
  async loginLink(hubUrl: string, credential = this.#local): Promise<string> {
    const { origin } = new URL(this.publicUrl() ?? hubUrl);
    return `${origin}/login#${await this.sessions.newCode(credential)}`;
  }

  /** True once in the life of a journal, however many hubs share it. */
  async isFirstStart(): Promise<boolean> {
    return (await this.state.table('access', z.int()).update('starts', (starts = 0) => starts + 1)) === 1;
  }
}
