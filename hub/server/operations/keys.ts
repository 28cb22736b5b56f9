import type { Logger } from 'pino';
import { z } from 'zod';
import { KeyStatus } from '../../../schemas/api/keys.ts';
import { messageOf } from '../../../schemas/errors.ts';
import type { Check } from '../../../schemas/ports/adapter.ts';
import { counted } from '../../../text/wording.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { keepKeysFresh } from '../../store/keys/upkeep.ts';
import { ROOT } from '../../store/keys/wrapped-keys.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  log: Logger;
  keyring: Keyring;
  journal: Journal;
}

export function keyManagement(parts: Parts): Feature {
  const { keyring } = parts;
  const { stored } = keyring;
  const closing = new AbortController();
  keepKeysFresh(parts, closing.signal);

  async function status(): Promise<KeyStatus> {
    const wrapping_key = await stored.wrapper.current();
    const census = [...(await stored.census())].map(([name, keys]) => ({ wrapping_key: name, keys }));
    return {
      data_key: await keyring.currentKeyId(),
      wrapping_key,
      stored: census,
      outdated: census.reduce((sum, each) => sum + (each.wrapping_key === wrapping_key ? 0 : each.keys), 0),
    };
  }

  const change = (action: string, summary: string, make: () => Promise<void>) =>
    operation({
      method: 'POST',
      path: `/keys/${action}`,
      summary,
      permission: 'administer',
      input: z.object({}),
      output: KeyStatus,
      async run(_input, principal) {
        requireWholeHub(principal);
        await recordChange(parts, actionRecord(principal, `keys ${action}`));
        await make();
        return status();
      },
    });

  async function check(): Promise<Omit<Check, 'subject'>> {
    try {
      await stored.unwrap(ROOT);
      await keyring.refresh();
      const { wrapping_key, outdated } = await status();
      if (outdated === 0) return { ok: true, detail: `wrapped by ${wrapping_key}` };
      return {
        ok: false,
        detail: `${counted(outdated, 'key')} not yet wrapped by ${wrapping_key}; run "signalbox keys rewrap"`,
      };
    } catch (error) {
      return { ok: false, detail: messageOf(error) };
    }
  }

  return {
    operations: [
      operation({
        method: 'GET',
        path: '/keys',
        summary: 'Tell which keys are in use',
        permission: 'audit',
        input: z.object({}),
        output: KeyStatus,
        run: status,
      }),
      change('rotate', 'Write new records with a new data key', () => keyring.rotate()),
      change('rotate-wrapping', 'Add a wrapping key', () => stored.wrapper.rotate()),
      change('rewrap', 'Wrap every stored key with the newest wrapping key', () => stored.rewrap()),
    ],
    checks: async () => [{ subject: 'keys', ...(await check()) }],
    close: () => closing.abort(),
  };
}
