import { userInfo } from 'node:os';
import { join } from 'node:path';
import { connectToNats } from '../bus/connect.ts';
import { type Contents, inspect } from '../hub/backup/archive.ts';
import { restoreStreams } from '../hub/backup/restore.ts';
import { markRestore } from '../hub/backup/restore-mark.ts';
import { Index } from '../hub/index/index.ts';
import { openWrapper } from '../hub/keys/open-wrapper.ts';
import { createLog } from '../hub/log.ts';
import { openCore } from '../hub/open.ts';
import { actionRecord, recordChange } from '../hub/traces/actions.ts';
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
): Promise<Contents> {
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

    await restoreStreams(nats, file, {
      replace,
      replicas: config.nats?.replicas ?? (nats.info?.cluster ? 3 : 1),
      progress,
    });

    progress('building the index');
    index.clear();
    const core = await openCore({ site, nats, index, log, agents: [] });
    endings.push(() => core.journal.close());
    const user = { name: `local:${userInfo().username}` };
    await recordChange(core, actionRecord(user, 'restore', `the backup of ${contents.time}`));
    await markRestore(core.state);
    return contents;
  } finally {
    for (const end of endings.reverse()) await end();
  }
}
