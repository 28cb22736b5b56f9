import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Config } from '../../../schemas/config/index.ts';
import { codeOf } from '../../../schemas/errors.ts';
import { Turns } from '../../basics/turns.ts';
import type { Setup } from '../../policy/setup.ts';
import type { State } from '../../store/state/state.ts';
import { wasRestoredAfter } from './restore-mark.ts';
import { readSeal, type Seal } from './seal.ts';
import type { Seals } from './seals.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  state: State;
}

const LATEST = 'latest.seal';
const PUBLIC_KEY = 'audit.pub';

export const outsideDir = ({ journal, keys }: Config): string => journal.sealCopy?.dir ?? keys.dir;

/**
 * The latest seal, kept outside NATS and outside dataDir. A store that was rolled back is a whole and well-signed
 * journal, so only such a copy reveals it. A copy that the journal contradicts is set aside, never overwritten.
 */
export class SealCopy {
  readonly #turns = new Turns();
  #copied: string | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly seals: Seals,
  ) {}

  get dir(): string {
    return outsideDir(this.parts.setup.config);
  }

  /** The key of a store that was replaced stays, for the bundles that it signed. */
  async #publishKey(): Promise<void> {
    const { pem } = this.seals.signer;
    await mkdir(this.dir, { recursive: true, mode: 0o700 });
    const found = await this.#read(PUBLIC_KEY);
    if (found === pem) return;
    if (found !== undefined) await this.#write(`audit-${stamp()}.pub`, found);
    await this.#write(PUBLIC_KEY, pem);
  }

  update(): Promise<void> {
    return this.#turns.take(LATEST, async () => {
      if (this.#copied === undefined) await this.#publishKey();
      // Read first: hubs may share the folder, and another's copy must not look like one from the future.
      const copy = await this.#read(LATEST);
      const { seal } = await this.seals.end();
      if (seal && seal.hash === this.#copied && copy !== undefined) return;

      if (copy !== undefined && !(await this.#isInChain(copy, seal))) {
        const isLoss = await this.contradiction(copy);
        const name = `${isLoss ? 'lost' : 'restored'}-${stamp()}.seal`;
        await rename(join(this.dir, LATEST), join(this.dir, name));
        if (isLoss)
          this.parts.log.error({ copy: name }, 'The journal has lost a seal; run "signalbox audit verify"');
      }
      if (seal) await this.#write(LATEST, `${seal.signed}\n`);
      this.#copied = seal?.hash;
    });
  }

  /** Nothing if it is gone, damaged or another store's. */
  async latest(): Promise<Seal | undefined> {
    return readSeal((await this.#read(LATEST)) ?? '', this.seals.signer);
  }

  /** By file name: the latest, and those that were set aside as lost. */
  async all(): Promise<Map<string, string>> {
    const copies = new Map<string, string>();
    for (const name of (await readdir(this.dir).catch(unlessAbsent)) ?? []) {
      const text = name === LATEST || /^lost-.*\.seal$/.test(name) ? await this.#read(name) : undefined;
      if (text !== undefined) copies.set(name, text);
    }
    return copies;
  }

  /** What is wrong, unless the journal still leads through this seal or was restored on purpose after it. */
  async contradiction(copy: string): Promise<string | undefined> {
    const seal = readSeal(copy, this.seals.signer);
    if (!seal) return "is not signed by this journal's key: the copy is damaged, or the store was replaced";
    if (await this.#isInChain(copy, (await this.seals.end()).seal)) return undefined;
    if (await wasRestoredAfter(this.parts.state, seal)) return undefined;
    return `is seal ${seal.number} of ${seal.time}, which the journal no longer has: it was rolled back or cut`;
  }

  async #isInChain(copy: string, latest: Seal | undefined): Promise<boolean> {
    const seal = readSeal(copy, this.seals.signer);
    if (!seal || !latest) return false;
    if (seal.hash === latest.previous || seal.number <= (latest.expiry?.through.seals ?? 0)) return true;
    return (await this.seals.at(seal.number))?.hash === seal.hash;
  }

  #read(name: string): Promise<string | undefined> {
    return readFile(join(this.dir, name), 'utf8').catch(unlessAbsent);
  }

  async #write(name: string, text: string): Promise<void> {
    const draft = join(this.dir, `.${name}.${randomUUID()}`);
    await writeFile(draft, text, { flush: true });
    await rename(draft, join(this.dir, name));
  }
}

export const stamp = () => new Date().toISOString().replace(/[-:.]/g, '');

export function unlessAbsent(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}
