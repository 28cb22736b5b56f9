import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endLeftoverServer } from '../../bus/server/leftover.ts';
import { alert, alertPipeline } from '../support/alerts.ts';
import type { TestHub } from '../support/hub.ts';
import { startNats } from '../support/nats.ts';
import { cleanUp } from '../support/scratch.ts';

/** Puts the hub's data and log on a small disk in memory, which only its own mount namespace has. */
async function onSmallDisk(hub: TestHub) {
  const disk = join(hub.dir, 'disk');
  mkdirSync(disk);
  const mount = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo && exec cat';
  const holder = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', mount, disk]);
  const fromOutside = `/proc/${holder.pid}/root${disk}`;
  cleanUp(async () => {
    // First, since the disk has the only note of the server's process id.
    await hub.kill();
    await endLeftoverServer(join(fromOutside, 'nats'));
    holder.kill();
  });
  await once(holder.stdout, 'data');
  symlinkSync(fromOutside, join(hub.dir, 'data'));
  hub.launcher = ['nsenter', `--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials'];
  hub.launcher.push('sh', '-c', 'cd "$0" && exec "$@" 2>>disk/log', hub.dir);
  hub.configure({ ...hub.config, dataDir: disk, journal: { reserveMegabytes: 1 } });

  const filler = join(fromOutside, 'filler');
  return {
    fill: () => expect(() => appendFileSync(filler, Buffer.alloc(25 * 2 ** 20))).toThrow('ENOSPC'),
    free: () => rmSync(filler),
  };
}

test.each(['its own', 'an outside'])(
  'with %s NATS, a disk that fills at once gives 503, and nothing accepted is lost',
  async (kind) => {
    const config = kind === 'its own' ? {} : { nats: { url: (await startNats()).url } };
    const { hub, sink } = await alertPipeline({ config });
    const disk = await onSmallDisk(hub);
    await hub.start();
    const accepted: string[] = [];
    let count = 0;
    async function post() {
      const { status, trace_id } = await hub.post('alerts', alert(`Alert${count++}`));
      expect([202, 503]).toContain(status);
      if (status === 202) accepted.push(trace_id);
      return status;
    }
    const readiness = async () => (await fetch(`${hub.url}/readyz`)).status;
    await post();

    for (const restarts of [false, true]) {
      disk.fill();
      await expect.poll(post, { interval: 1 }).toBe(503);
      await expect.poll(readiness).toBe(503);
      if (restarts) {
        await hub.kill();
        disk.fill();
        await hub.start();
        await expect.poll(post, { interval: 1 }).toBe(503);
      }

      disk.free();
      await expect.poll(post).toBe(202);
      await expect
        .poll(() => sink.requests.map(({ json }) => json.trace_id))
        .toEqual(expect.arrayContaining(accepted));
    }
    // From outside its namespace, the hub's data lies behind the link.
    hub.configure({ ...hub.config, dataDir: './data' });
    expect(await hub.cli('audit', 'verify')).toMatchObject({ status: 0 });
  },
  120_000,
);
