import { expect, test } from 'vitest';
import { SECRET } from '../support/hub.ts';
import { startMonitor } from '../support/prometheus.ts';
import { cleanUp, freePort } from '../support/scratch.ts';
import { shopHub } from '../support/shop-hub.ts';
import { SmallService } from '../support/small-service.ts';

const CALM_SCRAPES = 20;

/** front calls cart, which calls stock of another project. front has two instances. */
async function startShop(env: string) {
  const stock = await new SmallService('stock').start();
  const cart = await new SmallService('cart', stock).start();
  const fronts = await Promise.all([1, 2].map(() => new SmallService('front', cart).start()));
  const shop = { env, stock, cart, fronts, load: 1 };
  const customers = setInterval(() => {
    for (const front of fronts) for (let count = 0; count < shop.load; count++) front.call().catch(() => {});
  }, 400);
  cleanUp(() => clearInterval(customers));
  return shop;
}
type Shop = Awaited<ReturnType<typeof startShop>>;

const inFronts = (fault: object) => (shop: Shop) => shop.fronts.map((front) => Object.assign(front, fault));

/** Each fault comes just after a harmless deployment. `guilty` is the service whose release brings it. */
const FAULTS: Record<
  string,
  { inject(shop: Shop): unknown; alert?: string; harmless?: string; guilty?: string; answer: RegExp }
> = {
  disk: { inject: inFronts({ logBytes: 25_000 }), alert: 'Failing', answer: /front's disk is full$/ },
  traffic: { inject: (shop) => (shop.load = 12), answer: /traffic to front rose/ },
  memory: {
    inject: inFronts({ leakBytes: 400_000 }),
    alert: 'Failing',
    harmless: 'cart',
    answer: /front is killed for memory$/,
  },
  instance: { inject: (shop) => (shop.fronts[1].extraMs = 8000), answer: /one instance of front is bad/ },
  index: {
    inject: (shop) => (shop.cart.extraMs = 4000),
    guilty: 'cart',
    answer: /likely caused by the deployment of cart/,
  },
  project: {
    inject: (shop) => (shop.stock.extraMs = 4000),
    guilty: 'stock',
    answer: /likely caused by the deployment of stock/,
  },
};

const total = (series: string) => `sum by(env, service)(rate(http_request_duration_seconds_${series}[5s]))`;
const RULES = [
  { alert: 'Slow', expr: `${total('sum{service="front"}')} / ${total('count')} > 1.5`, for: '4s' },
  {
    alert: 'Failing',
    expr: `${total('count{service="front",status="500"}')} / ${total('count')} > 0.3`,
    for: '4s',
  },
];

test('no innocent release is blamed for a fault in running services', { timeout: 240_000 }, async () => {
  const [prometheusPort, alertmanagerPort] = [await freePort(), await freePort()];
  const prometheus = `http://127.0.0.1:${prometheusPort}`;
  const { hub, sink, release } = await shopHub(prometheus);
  const shops = await Promise.all(Object.keys(FAULTS).map(startShop));

  const webhook = { url: `${hub.url}/hooks/alerts`, http_config: { authorization: { credentials: SECRET } } };
  const alertmanager = {
    route: { receiver: 'signalbox', group_by: ['alertname', 'env'], group_wait: '0s' },
    receivers: [{ name: 'signalbox', webhook_configs: [webhook] }],
  };
  const static_configs = shops.flatMap(({ env, fronts, cart, stock }) =>
    [...fronts, cart, stock].map(({ name, address }) => ({
      targets: [address],
      labels: { env, service: name },
    })),
  );
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['rules.yml'],
    scrape_configs: [{ job_name: 'shop', static_configs }],
    alerting: { alertmanagers: [{ static_configs: [{ targets: [`127.0.0.1:${alertmanagerPort}`] }] }] },
  };
  await Promise.all([
    startMonitor('prometheus-alertmanager', alertmanagerPort, { 'config.yml': alertmanager }, [
      '--storage.path=data',
      '--cluster.listen-address=',
    ]),
    startMonitor(
      'prometheus',
      prometheusPort,
      { 'config.yml': config, 'rules.yml': { groups: [{ name: 'shop', rules: RULES }] } },
      ['--storage.tsdb.path=data'],
    ),
  ]);

  const guiltyCommits = {};
  for (const [env, { harmless = 'front', guilty }] of Object.entries(FAULTS)) {
    await release(env, harmless, Date.now(), 'Round the prices');
    if (guilty) guiltyCommits[env] = await release(env, guilty, Date.now(), 'Drop an unused index');
  }
  const scrapes = async () => {
    const answer: any = await (
      await fetch(`${prometheus}/api/v1/query?query=min(count_over_time(up[5m]))`)
    ).json();
    return Number(answer.data.result[0]?.value[1] ?? 0);
  };
  await expect.poll(scrapes, { timeout: 90_000, interval: 1000 }).toBeGreaterThan(CALM_SCRAPES);
  for (const shop of shops) FAULTS[shop.env].inject(shop);

  const reportOn = (env: string) =>
    sink.requests.find(
      ({ json: { event } }) =>
        event.labels.env === env && event.labels.alertname === (FAULTS[env].alert ?? 'Slow'),
    )?.json.report;
  await expect
    .poll(() => Object.keys(FAULTS).filter((env) => !reportOn(env)), { timeout: 90_000 })
    .toEqual([]);
  for (const [env, { answer, guilty }] of Object.entries(FAULTS)) {
    const report = reportOn(env);
    const text = JSON.stringify(report, (key, value) => (key === 'series' ? undefined : value));
    expect.soft(report.title, text).toMatch(answer);
    expect
      .soft(
        report.suspects.map(({ commit }) => commit),
        env,
      )
      .toEqual(guilty ? [guiltyCommits[env]] : []);
    expect.soft(/roll back to (\w+)/.exec(text)?.[1], env).toBe(guilty);
  }
});
