import { expect, it } from 'vitest';
import { alert } from '../support/alerts.ts';
import { TestRepository } from '../support/git.ts';
import { startSink } from '../support/http.ts';
import { SECRET, TestHub } from '../support/hub.ts';

it('follows an alert from firing to resolved to firing again, with the commit behind it', async () => {
  const repo = new TestRepository(
    { files: { CODEOWNERS: '/cache/ @acme/speed\n' }, date: '2026-02-01T00:00:00Z' },
    {
      files: { 'cache/config.yaml': 'ttl: 0' },
      message: 'Stop keeping the cache',
      date: '2026-03-01T09:30:00Z',
    },
    { files: { 'README.md': '' }, message: 'Explain the cache', date: '2026-03-01T09:55:00Z' },
  );
  const sink = await startSink();
  const hub = await TestHub.start({
    connections: {
      alerts: { type: 'prometheus', webhookSecret: SECRET },
      out: { type: 'webhook', url: sink.url, secret: 'outgoing-secret' },
    },
    projects: { shop: { repo: { url: repo.dir }, alertLabels: { team: 'shop' }, incidentsTo: ['out'] } },
  });
  const reportOn = async (options: object) => {
    await hub.send('alerts', alert('CacheMisses', { labels: { team: 'shop' }, ...options }));
    return sink.requests.at(-1)?.json.report;
  };
  const cause = `likely caused by commit \`${repo.commits[1]?.slice(0, 7)}\``;

  const firing = await reportOn({});
  expect(firing).toMatchObject({ title: `CacheMisses: ${cause}`, suspects: [{ commit: repo.commits[1] }] });
  expect(JSON.stringify(firing.findings)).toContain('@acme/speed');

  const resolved = await reportOn({ status: 'resolved' });
  expect(resolved).toMatchObject({ title: `CacheMisses, resolved after 60 min: ${cause}`, all_clear: true });

  const again = await reportOn({ startsAt: '2026-03-20T10:00:00Z' });
  expect(again.verdict).toBe('no_change');
  expect(again.evidence.at(-1).items).toEqual([
    `2026-03-01 10:00, for 60 min: likely commit \`${repo.commits[1]?.slice(0, 7)}\``,
  ]);
});
