import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { cleanUp } from '../support/scratch.ts';
import { beginPost } from '../support/unfinished-post.ts';

const MIB = 2 ** 20;
/** Past this the process dies. Node.js sets it to half of a container's limit, here 512 MiB. */
const HEAP_CAP = { NODE_OPTIONS: '--max-old-space-size=256' };
const FAILED = '<testcase classname="cart" name="adds"><failure>AssertionError: no</failure></testcase>';
const LARGEST_REPORT = `<testsuite>${FAILED.repeat((24.9 * MIB) / FAILED.length)}</testsuite>`;

const connections = {
  alerts: { type: 'prometheus', webhookSecret: SECRET },
  ci: { type: 'jenkins', webhookSecret: SECRET },
};
const cappedHub = () => TestHub.start({ connections }, {}, HEAP_CAP);

function peakMegabytes({ process: child }: TestHub): number {
  const peak = Number(readFileSync(`/proc/${child?.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)?.[1]) / 1024;
  console.log(`The hub peaked at ${Math.round(peak)} MB`);
  return peak;
}

test('under a cap, the largest report is answered, and the hub stays under 400 MB', async () => {
  const hub = await cappedHub();
  expect(await hub.send('ci/junit?job=shop&build=1', LARGEST_REPORT)).toMatchObject({ outcome: 'reported' });
  expect(peakMegabytes(hub)).toBeLessThan(400);
}, 180_000);

test("under a cap, strangers' 90 unfinished posts of 24 MiB keep no sender out, and fit in 512 MB", async () => {
  const hub = await cappedHub();
  // Only a whole body can show that a signature is made up, so these are read.
  const headers = { 'x-grafana-alerting-signature': 'made-up' };
  const posts = Array.from({ length: 90 }, () => beginPost(`${hub.url}/hooks/alerts`, headers, 24 * MIB));
  cleanUp(() => posts.map((post) => post.destroy()));
  let dropped = 0;
  for (const post of posts) post.on('response', () => dropped++);

  expect(await hub.post('alerts', alert('During'))).toMatchObject({ status: 202 });
  await expect.poll(() => dropped, { timeout: 120_000 }).toBeGreaterThanOrEqual(87);
  expect(await hub.post('alerts', alert('After'))).toMatchObject({ status: 202 });
  expect(peakMegabytes(hub)).toBeLessThan(512);
}, 180_000);
