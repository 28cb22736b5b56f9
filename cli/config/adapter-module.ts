import { existsSync } from 'node:fs';
import { faultInTranslation } from '../../adapters/kit/contract/translation.ts';
import { importModule } from '../../agents/kit/import-module.ts';
import { messageOf, Unavailable, UsageError } from '../../schemas/errors.ts';
import type { Adapter } from '../../schemas/ports/adapter.ts';
import type { Log } from '../../schemas/ports/log.ts';
import type { Translation } from '../../schemas/ports/receive.ts';

const isAdapter = (value: unknown): value is Adapter =>
  value instanceof Object &&
  'connect' in value &&
  'settings' in value &&
  value.settings instanceof Object &&
  'safeParse' in value.settings;

/** The journal keeps what it is given. The sender is told to try again, by when the module may have been mended. */
function requireValid(translation: Translation, log: Log): Translation {
  const fault = faultInTranslation(translation);
  if (!fault) return translation;
  log.error("An adapter's translation is not valid", { fault });
  throw new Unavailable(`the adapter's translation is not valid: ${fault}`);
}

function withCheckedTranslations(adapter: Adapter): Adapter {
  return {
    ...adapter,
    connect(settings, context) {
      const connection = adapter.connect(settings, context);
      const { receiver } = connection;
      if (receiver) {
        const translate = receiver.translate.bind(receiver);
        receiver.translate = async (webhook) => requireValid(await translate(webhook), context.log);
      }
      const missed = connection.missed?.bind(connection);
      if (missed) {
        connection.missed = async function* (...args) {
          for await (const translation of missed(...args)) yield requireValid(translation, context.log);
        };
      }
      return connection;
    },
  };
}

/** Loads a module whose default export comes from `defineAdapter`. */
export async function loadAdapterModule(file: string): Promise<Adapter> {
  if (!existsSync(file)) throw new UsageError(`there is no file ${file}`);
  const { default: adapter } = await importModule(file, 'signalbox/adapter').catch((error: unknown) => {
    throw new UsageError(`could not be loaded: ${messageOf(error)}`);
  });
  if (!isAdapter(adapter))
    throw new UsageError('it must "export default defineAdapter({ settings, connect })"');
  return withCheckedTranslations(adapter);
}
