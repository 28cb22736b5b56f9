import { expect, test } from 'vitest';
import prometheusAdapter from '../../adapters/prometheus/index.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { startMonitor } from '../support/prometheus.ts';
import { freePort } from '../support/scratch.ts';

const AGENT = kitAgent(
  `const [{ expression }] = event.alerts;
   const [start, end] = [Date.now() - 60_000, Date.now()].map((ms) => new Date(ms).toISOString());
   const { series } = await hub.call('query_metrics', { query: expression, start, end });
   return { title: event.title, summary: JSON.stringify(series) };`,
  { needs: ['query_metrics'] },
);

test('Prometheus fires and resolves a rule through Alertmanager, and an agent reads its series', {
  timeout: 180_000,
}, async () => {
  let errors = 7;
  const shop = await startSink(() => ({
    headers: { 'content-type': 'text/plain; version=0.0.4' },
    body: `shop_errors{service="checkout"} ${errors}\n`,
  }));
  const out = await startSink();
  const prometheusPort = await freePort();
  const url = `http://127.0.0.1:${prometheusPort}`;
  const hub = await TestHub.start(
    {
      connections: {
        alerts: { type: 'prometheus', url, webhookSecret: SECRET },
        out: { type: 'webhook', url: out.url },
      },
      projects: { shop: { alertLabels: { team: 'shop' } } },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'incident_analysis', agent: 'mine', reply: ['out'], limits: false }],
    },
    { 'mine.mjs': AGENT },
  );

  const alertmanagerPort = await freePort();
  const webhook = { url: `${hub.url}/hooks/alerts`, http_config: { authorization: { credentials: SECRET } } };
  const alertmanager = {
    route: {
      receiver: 'signalbox',
      group_by: ['alertname'],
      group_wait: '0s',
      group_interval: '1s',
      repeat_interval: '1s',
    },
    receivers: [{ name: 'signalbox', webhook_configs: [webhook] }],
  };
  await startMonitor('prometheus-alertmanager', alertmanagerPort, { 'config.yml': alertmanager }, [
    '--storage.path=data',
    '--cluster.listen-address=',
  ]);
  const prometheus = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['rules.yml'],
    scrape_configs: [{ job_name: 'shop', static_configs: [{ targets: [new URL(shop.url).host] }] }],
    alerting: { alertmanagers: [{ static_configs: [{ targets: [`127.0.0.1:${alertmanagerPort}`] }] }] },
  };
  const rule = { alert: 'ShopErrors', expr: 'shop_errors > 5', for: '2s', labels: { team: 'shop' } };
  const files = { 'config.yml': prometheus, 'rules.yml': { groups: [{ name: 'shop', rules: [rule] }] } };
  await startMonitor('prometheus', prometheusPort, files, ['--storage.tsdb.path=data']);

  await expect.poll(() => out.requests.length, { timeout: 60_000 }).toBe(1);
  const [{ json: fired }] = out.requests;
  expect(fired.event).toMatchObject({
    project: 'shop',
    status: 'firing',
    alerts: [{ expression: rule.expr }],
  });
  expect(JSON.parse(fired.report.summary)).toMatchObject([
    { labels: { service: 'checkout' }, points: expect.arrayContaining([[expect.any(Number), 7]]) },
  ]);

  const sent = async () =>
    Number(
      /^alertmanager_notifications_total\{integration="webhook".*\} (\d+)/m.exec(
        await (await fetch(`http://127.0.0.1:${alertmanagerPort}/metrics`)).text(),
      )?.[1],
    );
  await expect.poll(sent).toBeGreaterThan(2);
  errors = 0;
  await expect
    .poll(() => out.requests.map(({ json }) => json.report.title), { timeout: 60_000 })
    .toEqual(['ShopErrors firing', 'ShopErrors resolved']);

  const checkOf = (url: string) =>
    prometheusAdapter.connect(prometheusAdapter.settings.parse({ url }), { name: 'alerts' }).check?.([]);
  expect(await checkOf(url)).toMatchObject([{ ok: true }]);
  expect(await checkOf(`http://127.0.0.1:${alertmanagerPort}`)).toMatchObject([{ ok: false }]);
});
