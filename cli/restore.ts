import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectToNats } from '../bus/connect.ts';
import { stamp } from '../hub/audit/seal-copy.ts';
import { type Contents, inspect } from '../hub/backup/archive.ts';
import { type Completed, completeRestore } from '../hub/backup/complete.ts';
import { restoreStore } from '../hub/backup/restore.ts';
import { Index } from '../hub/index/index.ts';
import { openWrapper } from '../hub/keys/open-wrapper.ts';
import { createLog } from '../hub/log.ts';
import { openCore } from '../hub/open.ts';
import { lockDataDir } from './data-lock.ts';
import { provideBus } from './node.ts';
import { loadSite } from './site.ts';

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
  const site = await loadSite(configFile);
  const { config } = site;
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
      fallbackFile: join(config.dataDir, `replaced-${stamp()}.backup`),
      progress,
    };
    return await restoreStore(nats, restoring, async () => {
      progress('building the index');
      index.clear();
      const core = await openCore({ site, nats, index, log, agents: [] });
      try {
        return {
          ...contents,
          ...(await completeRestore(core, `local:${userInfo().username}`, contents.time)),
        };
      } finally {
        core.journal.close();
      }
    });
  } finally {
    for (const end of endings.reverse()) await end();
  }
}
