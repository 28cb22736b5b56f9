import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectToNats } from '../bus/connect.ts';
import { type Contents, inspect } from '../hub/audit/backup/archive.ts';
import { type Completed, completeRestore } from '../hub/audit/backup/complete.ts';
import { restoreStore } from '../hub/audit/backup/restore.ts';
import { stamp } from '../hub/audit/seals/seal-copy.ts';
import { createLog } from '../hub/basics/log.ts';
import { openParts } from '../hub/open.ts';
import { Index } from '../hub/store/index/index.ts';
import { openWrapper } from '../hub/store/keys/open-wrapper.ts';
import { lockDataDir } from './data-lock.ts';
import { provideBus } from './node.ts';
import { loadSetup } from './setup.ts';

interface Options {
  config: string;
  replace?: boolean;
}

/** Puts a backup into the store that a config names. Nothing is touched until the file and the key have proved good. */
export async function restore(
  file: string,
  { config: configFile, replace = false }: Options,
  progress: (line: string) => void,
): Promise<Contents & Completed> {
  const setup = await loadSetup(configFile);
  const { config } = setup;
  progress('checking the file');
  const contents = await inspect(file);
  await (await openWrapper(config.keys, { isNewStore: false })).unwrap(contents.wrapped_root);

  const log = createLog(config.logLevel);
  const endings: (() => unknown)[] = [];
  try {
    endings.push(lockDataDir(config.dataDir));
    const index = new Index(join(config.dataDir, 'index.db'));
    endings.push(() => index.close());
    const bus = await provideBus(config, [], log);
    endings.push(bus.stop);
    const nats = await connectToNats(bus.hubLogin, 'signalbox restore');
    endings.push(() => nats.close());

    const restoring = {
      file,
      contents,
      replace,
      replicas: config.nats?.replicas ?? (nats.info?.cluster ? 3 : 1),
      storageMegabytes: config.nats?.storageMegabytes,
      fallbackFile: join(config.dataDir, `replaced-${stamp()}.backup`),
      progress,
    };
    return await restoreStore(nats, restoring, async () => {
      progress('building the index');
      index.clear();
      const parts = await openParts({ setup, nats, index, log, agents: [] });
      try {
        return {
          ...contents,
          ...(await completeRestore(parts, `local:${userInfo().username}`, contents.time)),
        };
      } finally {
        parts.journal.close();
      }
    });
  } finally {
    for (const end of endings.reverse()) await end();
  }
}
