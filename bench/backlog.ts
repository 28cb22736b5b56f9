/** A hub that starts on a long backlog of alerts, in 50 projects. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Overview } from '../schemas/api/console.ts';
import { load } from './audit-load/load.ts';
import { startHub } from './programs.ts';
import { startAlertLoad } from './throughput/alert-load.ts';

const SIZES = (process.env.TASKS ?? '100000,1000000').split(',').map(Number);
const LOOKS = 6;
const PAUSE_MS = 10_000;

const alerts = await startAlertLoad();

async function measure(size: number) {
  const dir = alerts.folder({ logLevel: 'warn' });
  await load(dir, 0, size, 'pending');
  const hub = await startHub(dir);
  const startedAt = performance.now();
  let [left, megabytes, overviewMs] = [size, 0, 0];
  for (let look = 0; look < LOOKS; look++) {
    await sleep(PAUSE_MS);
    const askedAt = performance.now();
    left = (await hub.api.call<Overview>('GET', '/overview')).backlog;
    overviewMs = Math.max(overviewMs, performance.now() - askedAt);
    megabytes = Math.max(megabytes, hub.megabytes());
  }
  const seconds = (performance.now() - startedAt) / 1000;
  await hub.stop();

  return {
    'ready s': Number((hub.readyMs / 1000).toFixed(1)),
    'ended a second': Math.round((size - left) / seconds),
    'most MB': Math.round(megabytes),
    'slowest overview ms': Math.round(overviewMs),
  };
}

const rows: Record<string, object> = {};
for (const size of SIZES) rows[size.toLocaleString('en')] = await measure(size);
console.table(rows);
