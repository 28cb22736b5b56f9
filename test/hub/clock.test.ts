import { expect, test } from 'vitest';
import { alert, alertPipeline } from '../support/alerts.ts';
import { DAY, wrongDate } from '../support/clock.ts';
import type { TestHub } from '../support/hub.ts';

async function restart(hub: TestHub, days: number) {
  await hub.stop();
  hub.env = wrongDate(days * DAY);
  await hub.start();
}

test('a start two years ahead removes nothing, until an admin confirms that date', async () => {
  const hub = await (await alertPipeline()).hub.start();
  const summary = ({ trace_id }: any) => hub.api('GET', `/traces/${trace_id}/summary`);
  const old = await hub.send('alerts', alert('Old'));

  await restart(hub, 730);
  const young = await hub.send('alerts', alert('Young'));
  await expect.poll(() => summary(young)).toMatchObject({ sealed: true });
  expect(await summary(old)).toMatchObject({ outcome: 'replied' });
  expect(JSON.stringify(await hub.api('GET', '/checks'))).toMatch(/expiry is 330 days late.*confirm-clock/);
  expect(await hub.api('POST', '/audit/confirm-clock', { time: new Date().toISOString() })).toMatchObject({
    error: expect.stringContaining('set them right first'),
  });

  expect(await hub.cli('audit', 'confirm-clock', '--yes')).toMatchObject({ status: 0 });
  await expect.poll(() => summary(old)).toMatchObject({ status: 404 });
  expect(await summary(young)).toMatchObject({ outcome: 'replied' });
});
