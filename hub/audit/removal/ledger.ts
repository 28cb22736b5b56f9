import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { Turns } from '../../basics/turns.ts';
import type { Access } from '../../policy/access/access.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { outsideDir, unlessAbsent } from '../seals/seal-copy.ts';
import type { Buried } from './erase.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
  keyring: Keyring;
  index: Index;
}

const FILE = 'removals.log';
const BATCH = 1000;

/** Tokens go by their hashes. `sequence` is that of the tombstone. */
export type LedgerEntry = { issued: string } | { revoked: string } | { erased: Buried; sequence: number };

/**
 * What no restore may undo, kept beside the outside seal: the erasures, and which tokens were issued and revoked.
 * Hubs may share the file, so it is only added to. Each line has a keyed hash, without which it is passed over.
 */
export class Ledger {
  readonly #turns = new Turns();
  #noted = { tokens: -1, events: 0 };

  constructor(private readonly parts: Parts) {}

  /** Oldest first. */
  async entries(): Promise<LedgerEntry[]> {
    return (await this.#lines()).flatMap((line) => {
      const json = line.slice(line.indexOf(' ') + 1);
      return line === this.#lineOf(json) ? JSON.parse(json) : [];
    });
  }

  /** Adds what the store holds and the file lacks. It costs little when nothing has changed. */
  update(): Promise<void> {
    const { index, access, setup } = this.parts;
    return this.#turns.take(FILE, async () => {
      const entries: LedgerEntry[] = [];
      const tokens = await access.tokens.version();
      if (tokens !== this.#noted.tokens) {
        const { usable, revoked } = await access.tokens.hashes();
        entries.push(...usable.map((issued) => ({ issued })), ...revoked.map((revoked) => ({ revoked })));
      }
      let { events } = this.#noted;
      for (let isMore = true; isMore; ) {
        const erased = index.traces.find({
          outcome: 'erased',
          after: events,
          oldestFirst: true,
          limit: BATCH,
        });
        for (const { trace, project, type, sequence } of erased)
          entries.push({ erased: { trace, project, type }, sequence });
        events = erased.at(-1)?.sequence ?? events;
        isMore = erased.length === BATCH;
      }

      const known = new Set(entries.length > 0 ? await this.#lines() : []);
      const fresh = entries
        .map((entry) => this.#lineOf(JSON.stringify(entry)))
        .filter((line) => !known.has(line));
      if (fresh.length > 0) {
        await mkdir(outsideDir(setup.config), { recursive: true, mode: 0o700 });
        // It starts a new line, since a crash may have left half of one.
        await appendFile(this.#file, `\n${fresh.join('\n')}`, { mode: 0o600, flush: true });
      }
      this.#noted = { tokens, events };
    });
  }

  /** For a change that has been made, and stands whether or not this works. A chore tries again, and tells `doctor`. */
  async updateOrWarn(): Promise<void> {
    await this.update().catch((err: unknown) =>
      this.parts.log.warn({ err }, 'A change could not yet be kept beside the outside seal'),
    );
  }

  get #file(): string {
    return join(outsideDir(this.parts.setup.config), FILE);
  }

  #lineOf(json: string): string {
    return `${this.parts.keyring.hash('ledger', json)} ${json}`;
  }

  async #lines(): Promise<string[]> {
    return (await readFile(this.#file, 'utf8').catch(unlessAbsent))?.split(/\r?\n/) ?? [];
  }
}
