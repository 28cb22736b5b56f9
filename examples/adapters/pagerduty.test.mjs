// Run it with: node --test
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testAdapter } from 'signalbox/adapter';
import adapter from './pagerduty.mjs';
import { signedWebhook, startPagerDuty } from './pagerduty-stand-in.mjs';

test('it keeps the contract, and writes each note once', async (context) => {
  const pagerDuty = await startPagerDuty();
  context.after(pagerDuty.close);
  const types = ['incident.triggered', 'incident.acknowledged', 'incident.resolved'];

  const translations = await testAdapter(adapter, {
    settings: pagerDuty.settings,
    project: { pagerdutyServices: 'PSHOP01' },
    webhooks: types.map((type) => signedWebhook(type, 'secret')),
    secret: 'secret',
  });

  assert.deepEqual(
    translations.map(({ event }) => event?.status),
    ['firing', undefined, 'resolved'],
  );
  assert.equal(pagerDuty.notes.length, 2);
});
