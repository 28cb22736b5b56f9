import { z } from 'zod';
import type { TokenInfo } from '../../../schemas/api/access.ts';
import { Rights } from '../../../schemas/config/access.ts';
import { NotFound, Refused, Unauthenticated } from '../../../schemas/errors.ts';
import { isSameSecret } from '../../../text/same-secret.ts';
import type { State, StateTable } from '../../store/state/state.ts';
import { digest, newSecret } from './digest.ts';
import type { Principal } from './principal.ts';
import { RecentReads } from './recent.ts';

const Stored = Rights.extend({
  name: z.string(),
  created: z.string(),
  created_by: z.string(),
  expires: z.string().optional(),
  held: z.boolean().optional(),
  hash: z.string(),
});

/** Enough to check a token again later, but not to use it. */
export const TokenProof = z.object({ id: z.string(), hash: z.string() });
export type TokenProof = z.infer<typeof TokenProof>;

const idOf = (name: string) => digest(name).slice(0, 16);
const infoOf = ({ hash: _, ...info }: z.infer<typeof Stored>): TokenInfo => info;

export function proofOf(token: string): TokenProof | undefined {
  const id = /^sbx_([\da-f]{16})[\da-f]{64}$/.exec(token)?.[1];
  return id ? { id, hash: digest(token) } : undefined;
}

export const noSuchToken = (name: string): NotFound => new NotFound(`there is no token "${name}"`);

export const nameTaken = (name: string): Refused =>
  new Refused(`there is already a token "${name}"; revoke it, or choose another name`);

/** A token begins with the id of its entry, so checking one is a single read. Only its hash is kept. */
export class Tokens {
  readonly #table: StateTable<typeof Stored>;
  readonly #recent: RecentReads<typeof Stored>;
  /** By hash, so that every hub can keep them outside the store. */
  readonly #revoked: StateTable<z.ZodBoolean>;

  constructor(state: State) {
    this.#table = state.table('tokens', Stored);
    this.#recent = new RecentReads(this.#table);
    this.#revoked = state.table('revoked-tokens', z.boolean());
  }

  async create(info: TokenInfo): Promise<string> {
    const token = `sbx_${idOf(info.name)}${newSecret()}`;
    await this.#table.update(idOf(info.name), (existing) => {
      if (existing) throw nameTaken(info.name);
      return { ...info, hash: digest(token) };
    });
    return token;
  }

  async named(name: string): Promise<TokenInfo | undefined> {
    const stored = await this.#table.get(idOf(name));
    return stored && infoOf(stored);
  }

  async list(): Promise<TokenInfo[]> {
    return [...(await this.#table.entries()).values()]
      .map(infoOf)
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async revoke(name: string): Promise<void> {
    const stored = await this.#table.get(idOf(name));
    if (stored) await this.#revoked.update(stored.hash, () => true);
    await this.#recent.delete(idOf(name));
  }

  async setHeld(name: string, isHeld: boolean): Promise<void> {
    await this.#recent.update(idOf(name), (stored) => {
      if (!stored) throw noSuchToken(name);
      return { ...stored, held: isHeld || undefined };
    });
  }

  async namesWhere(isWanted: (hash: string) => boolean): Promise<string[]> {
    return [...(await this.#table.entries()).values()].flatMap(({ name, hash }) =>
      isWanted(hash) ? name : [],
    );
  }

  async hashes(): Promise<{ usable: string[]; revoked: string[] }> {
    const stored = [...(await this.#table.entries()).values()];
    return {
      usable: stored.flatMap(({ hash, held }) => (held ? [] : hash)),
      revoked: [...(await this.#revoked.entries()).keys()],
    };
  }

  /** Changes whenever a token is created, confirmed or revoked. */
  version(): Promise<number> {
    return this.#table.version();
  }

  async holder({ id, hash }: TokenProof): Promise<Principal | undefined> {
    const stored = await this.#recent.get(id);
    if (!stored || !isSameSecret(hash, stored.hash)) return undefined;
    const { name, role, projects, expires, held } = stored;
    if (held)
      throw new Unauthenticated(
        'this token came back with a restore, and waits for an admin to run "signalbox token confirm"',
      );
    if (expires && Date.parse(expires) <= Date.now())
      throw new Unauthenticated(`the token "${name}" has expired`);
    return { name, role, projects };
  }
}
