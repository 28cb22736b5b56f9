// Run it with: node --test
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testAgent } from 'signalbox/agent';
import agent from './on-the-kit.mjs';

const alert = { title: 'Slow', status: 'firing', labels: {}, alerts: [] };

test('an alert is answered with the newest commits', async () => {
  const commit = {
    commit: 'abc1234',
    subject: 'Add a cache',
    author: 'Ada',
    time: '2026-01-31T09:30:00Z',
    body: '',
    files: [],
  };

  const report = await testAgent(agent, alert, { git_log: { commits: [commit] } });

  assert.deepEqual(report.evidence[0].items, ['Add a cache (Ada)']);
});

test('an alert of no repository is answered too', async () => {
  assert.equal((await testAgent(agent, alert)).title, 'Seen: Slow');
});
