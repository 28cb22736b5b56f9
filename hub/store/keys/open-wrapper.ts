import type { KeySettings } from '../../../schemas/config/keys.ts';
import { UsageError } from '../../../schemas/errors.ts';
import { KeyFiles } from './key-file.ts';
import type { KeyWrapper } from './wrapper.ts';

/** Wraps with Vault if that is configured, and unwraps with whatever was used. That is how a key file moves to Vault. */
export async function openWrapper(
  settings: KeySettings,
  { isNewStore }: { isNewStore: boolean },
): Promise<KeyWrapper> {
  const files = new KeyFiles(settings.dir);
  const vault = settings.vault && (await (await import('./transit.ts')).Transit.connect(settings.vault));
  if (vault) await vault.current();
  else if (isNewStore) await files.createIfMissing();

  function makerOf(wrapped: string): KeyWrapper {
    if (!wrapped.startsWith('vault:')) return files;
    if (vault) return vault;
    throw new UsageError("This journal's keys are wrapped by Vault. Add keys.vault to the config.");
  }

  const chosen = vault ?? files;
  return {
    wrap: (key) => chosen.wrap(key),
    current: () => chosen.current(),
    rotate: () => chosen.rotate(),
    keepAlive: async () => vault?.keepAlive(),
    unwrap: async (wrapped) => makerOf(wrapped).unwrap(wrapped),
    nameOf: async (wrapped) => makerOf(wrapped).nameOf(wrapped),
  };
}
