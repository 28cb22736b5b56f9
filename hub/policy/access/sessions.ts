import { z } from 'zod';
import { Unauthenticated } from '../../../schemas/errors.ts';
import { forgetOlderThan } from '../../store/ageing.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { State, StateTable } from '../../store/state/state.ts';
import { digest, newSecret } from './digest.ts';
import { RecentReads } from './recent.ts';
import { TokenProof } from './tokens.ts';

interface Parts {
  state: State;
  journal: Journal;
}

const LINK_MS = 15 * 60_000;

/** What a login rests on. Rights are worked out from it for each request, so they follow revocations and the config. */
const Credential = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('local'), user: z.string() }),
  TokenProof.extend({ kind: z.literal('token') }),
  z.object({ kind: z.literal('oidc'), user: z.string(), groups: z.array(z.string()) }),
]);
export type Credential = z.infer<typeof Credential>;

const Session = z.object({ credential: Credential, expires: z.number() });

/** Browser sessions, and the one-time codes that open one. Both lie under their hashes, for every hub. */
export class Sessions {
  readonly #sessions: StateTable<typeof Session>;
  readonly #recent: RecentReads<typeof Session>;
  readonly #codes: StateTable<typeof Session>;

  constructor(
    state: State,
    readonly lastsMs: number,
  ) {
    this.#sessions = state.table('sessions', Session);
    this.#recent = new RecentReads(this.#sessions);
    this.#codes = state.table('login-codes', Session);
  }

  async open(credential: Credential): Promise<string> {
    const secret = newSecret();
    await this.#sessions.update(digest(secret), () => ({ credential, expires: Date.now() + this.lastsMs }));
    return secret;
  }

  async credentialOf(secret: string): Promise<Credential | undefined> {
    const session = await this.#recent.get(digest(secret));
    return session && session.expires > Date.now() ? session.credential : undefined;
  }

  async close(secret: string): Promise<void> {
    if (await this.credentialOf(secret)) await this.#recent.delete(digest(secret));
  }

  async newCode(credential: Credential): Promise<string> {
    const code = newSecret();
    await this.#codes.update(digest(code), () => ({ credential, expires: Date.now() + LINK_MS }));
    return code;
  }

  /** Of two who bring the same code at once, one wins. */
  async redeem(code: string): Promise<Credential> {
    const spent = await this.#codes.update(digest(code), (stored) => {
      if (stored && stored.expires > Date.now()) return { ...stored, expires: 0 };
      throw new Unauthenticated('this link was used or has expired; "signalbox login" prints a new one');
    });
    return spent.credential;
  }

  async endAll(parts: Parts): Promise<void> {
    for (const table of [this.#sessions, this.#codes]) await forgetOlderThan(table, 0, parts);
  }

  async forgetExpired(parts: Parts): Promise<void> {
    await forgetOlderThan(this.#sessions, this.lastsMs, parts);
    await forgetOlderThan(this.#codes, LINK_MS, parts);
  }
}
