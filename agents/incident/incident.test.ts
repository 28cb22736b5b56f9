import { beforeAll, describe, expect, it } from 'vitest';
import { renderPlain } from '../../adapters/kit/markup/plain.ts';
import { Unavailable } from '../../schemas/errors.ts';
import { TestRepository } from '../../test/support/git.ts';
import { modelSaying, repositoryAnswers, toolHub } from '../../test/support/tool-hub.ts';
import { composeReport } from '../../text/compose.ts';
import incident from './index.ts';

const at = (time: string, day = 10) => `2026-03-${String(day).padStart(2, '0')}T${time}:00.000Z`;
const common = { title: '', source: { component: 'test' }, from_fork: false };

function alertEvent({ status = 'firing', starts = at('10:20'), ends = at('10:50'), labels = {} } = {}): any {
  const all = { alertname: 'PoolExhausted', service: 'checkout', ...labels };
  return {
    ...common,
    type: 'incident_analysis',
    trace_id: 'a'.repeat(32),
    timestamp: status === 'firing' ? starts : ends,
    refs: { service: 'checkout' },
    status,
    labels: all,
    alerts: [
      {
        status,
        labels: all,
        annotations: {
          summary: 'Requests wait for a database connection',
          runbook_url: 'https://wiki.example.com/pool',
        },
        starts_at: starts,
        expression: 'db_pool_wait_seconds > 0.5',
      },
    ],
  };
}

let traces = 0;
const deployment = (version: string, commit: string, time: string, rest = {}) => ({
  trace_id: String(++traces).padStart(32, '0'),
  time,
  service: 'checkout',
  commit,
  environment: 'production',
  production: true,
  version,
  ...rest,
});

let repo: TestRepository;
let [base, guilty, head, docs] = ['', '', '', ''];
let deployments: any[];

beforeAll(() => {
  repo = new TestRepository();
  const commit = (message: string, date: string, files: Record<string, string>, author = 'Ada') =>
    repo.commit({ message, date, files, author });
  base = commit('Start the shop', at('08:00', 1), {
    '.github/CODEOWNERS': '* @acme/platform\n/apps/checkout/ @acme/payments\n',
  });
  guilty = commit(
    'Shrink the pool to save memory',
    at('09:10'),
    { 'apps/checkout/config.yaml': 'pool: 2' },
    'Bo',
  );
  commit('Rank by stock', at('09:20'), { 'apps/search/rank.ts': '' });
  head = commit('Round prices', at('09:30'), { 'apps/checkout/price.ts': '' });
  docs = commit('Describe the pool', at('10:05'), { 'docs/pool.md': '' });
  deployments = [
    deployment('v1.4.3', docs, at('10:15')),
    deployment('v1.4.2', head, at('09:56')),
    deployment('v1.4.1', base, at('09:00', 1)),
  ];
});

function metricRisingAt(onset: string, { until = at('23:00', 20), usual = 0.02, bad = 1.8 } = {}) {
  return ({ query, start, end, points }: any) => {
    if (query.includes('> 0.5') || query.startsWith('topk')) return { series: [], truncated: false };
    const step = (Date.parse(end) - Date.parse(start)) / points;
    const times = Array.from({ length: points + 1 }, (_, index) => Date.parse(start) + index * step);
    const series = (service: string, high: number) => ({
      labels: { service },
      points: times.map((time): [number, number] => [
        time / 1000,
        time < Date.parse(onset) || time > Date.parse(until) ? usual : high,
      ]),
    });
    // Of the rule's many series, the alert's own is not among the first.
    return query.includes('and on(service) absent(signalbox_nothing{service="checkout"})')
      ? { series: [series('checkout', bad)], truncated: false }
      : { series: [series('billing', usual), series('cart', usual)], truncated: true };
  };
}

async function analyse({ event = alertEvent(), past = deployments, ...answers }: any = {}): Promise<any> {
  const hub = toolHub({
    ...repositoryAnswers(repo.hub),
    clock: () => ({ now: at('10:21') }),
    services: () => ({ services: [{ name: 'checkout', paths: ['apps/checkout/**'], depends_on: [] }] }),
    query_metrics: metricRisingAt(at('10:00')),
    deployments: ({ service }) => ({
      deployments: past.filter((each: any) => (service ?? each.service) === each.service),
    }),
    release: ({ deployment, previous }) => {
      const [rev, after] = [deployment, previous].map(
        (id) => past.find((each: any) => each.trace_id === id)?.commit,
      );
      return repo.hub.call('git_log', { rev, after, limit: after ? 40 : 1 });
    },
    code_owners: () => repo.hub.call('read_file', { path: '.github/CODEOWNERS' }),
    ...answers,
  });
  const report: any = await incident.run(event, hub);
  return { ...report, text: renderPlain(composeReport(report)) };
}

describe('the incident agent', () => {
  it('blames the deployment before the metric changed, not the latest one', async () => {
    const report = await analyse();
    expect(report.title).toBe(
      'PoolExhausted on checkout: likely caused by the deployment of checkout `v1.4.2`',
    );
    expect(report.suspects.map(({ commit }: any) => commit)).toEqual([guilty, head]);
    expect(report.all_clear).toBe(false);
    for (const part of [
      'roll back to checkout v1.4.1',
      '@acme/payments',
      'https://wiki.example.com/pool',
      '███',
      'rises from 0.02 to 1.8',
    ])
      expect(report.text).toContain(part);
    const { series, marks } = report.evidence.find(({ series }: any) => series);
    expect(series.at(-1)[0]).toBe(Date.parse(at('10:21')) / 1000);
    expect(marks.map(({ label }: any) => label)).toContain('Suspect: the deployment of checkout v1.4.2');
  });

  it('says so when the metric changed long after any deployment', async () => {
    const event = alertEvent({ starts: at('10:20', 12) });
    const report = await analyse({ event, query_metrics: metricRisingAt(at('10:00', 12)) });
    expect(report).toMatchObject({ verdict: 'no_change', suspects: [] });
    expect(report.text).not.toContain('roll back');
    expect(report.text).toContain('@acme/payments');
  });

  it('ranks commits when no deployment is reported, and says so', async () => {
    const report = await analyse({ past: [] });
    expect(report.suspects[0].commit).toBe(guilty);
    expect(report.text).toContain(`git revert ${guilty.slice(0, 7)}`);
    expect(report.text).toMatch(/Not seen: deployments/);
  });

  it('blames no production deployment for an alert from staging, nor the other way round', async () => {
    const staged = deployment('v2', docs, at('09:58'), { environment: 'staging', production: false });
    expect((await analyse({ past: [staged, ...deployments] })).text).not.toContain('v2');
    const event = alertEvent({ labels: { env: 'staging' } });
    expect((await analyse({ event, past: [staged, ...deployments] })).text).not.toContain('v1.4.2');
  });

  it('counts a red build against a commit', async () => {
    const red_builds = () => ({ builds: [{ commit: guilty, job: 'shop', number: 7 }] });
    expect((await analyse({ red_builds })).suspects[0].reasons).toContain('its build shop #7 was red');
  });

  it('keeps the cause in the report of a resolved alert, and drops the call to roll back', async () => {
    const report = await analyse({
      event: alertEvent({ status: 'resolved' }),
      past_incidents: () => ({ incidents: [{ fired_at: at('10:20') }] }),
    });
    expect(report.all_clear).toBe(true);
    expect(report.title).toMatch(/^PoolExhausted on checkout, resolved after 30 min: .*v1\.4\.2/);
    expect(report.text).not.toMatch(/roll back|fired before/);
  });

  it('lists each earlier firing once', async () => {
    const fired_at = at('03:00', 2);
    const past_incidents = () => ({ incidents: [{ fired_at, resolved_at: at('03:12', 2) }, { fired_at }] });
    expect((await analyse({ past_incidents })).evidence.at(-1).items).toEqual([
      '2026-03-02 03:00, for 12 min',
    ]);
  });

  it('passes over a release that had an alert of its own', async () => {
    const past = [...deployments, deployment('v1.4.0', base, at('08:30', 1))];
    const past_incidents = () => ({ incidents: [{ fired_at: at('09:05', 1), verdict: 'likely_change' }] });
    expect((await analyse({ past, past_incidents })).text).toMatch(
      /roll back to checkout v1.4.0.*v1.4.1 had alerts/,
    );
  });

  it.each([
    ['10:30', 'seems to have helped'],
    ['10:10', 'did not seem to help'],
    ['10:45', 'was not what helped'],
  ])('says of a rollback at %s that it %s', async (time, outcome) => {
    const report = await analyse({
      event: alertEvent({ status: 'resolved' }),
      past: [deployment('v1.4.1', base, at(time)), ...deployments.slice(1)],
      clock: () => ({ now: at('10:51') }),
      query_metrics: metricRisingAt(at('10:00'), { until: at('10:36') }),
    });
    expect(report.text).toContain(`The rollback to checkout v1.4.1 at 2026-03-10 ${time} UTC ${outcome}`);
    expect(report.text).toMatch(/10:3\d The metric is back to normal/);
  });

  it('shows a fall from 0.9995 to 0.99', async () => {
    const report = await analyse({
      query_metrics: metricRisingAt(at('10:00'), { usual: 0.9995, bad: 0.99 }),
    });
    expect(report.text).toMatch(/falls from 0.9995 to 0.99\b.*█.*▁/s);
  });

  it('blames no deployment of a service that is not known to be called', async () => {
    const past = [deployment('v9', head, at('09:59'), { service: 'search' }), deployments[2]];
    expect(await analyse({ past })).toMatchObject({ verdict: 'no_change', suspects: [] });
  });

  it('only suspects a dependency of which there are no metrics', async () => {
    const past = [deployment('v9', guilty, at('09:59'), { service: 'db' }), deployments[2]];
    const services = () => ({ services: [{ name: 'checkout', paths: [], depends_on: ['db'] }] });
    const report = await analyse({ past, services });
    expect(report.title).toContain('possibly caused by the deployment of db');
    expect(report.text).not.toContain('roll back');
  });

  it('asks for the rule when the alert has no expression', async () => {
    const event = alertEvent({ labels: { severity: 'page' } });
    event.alerts[0].expression = undefined;
    const rules = [
      { expression: 'other > 1', labels: { severity: 'warn' } },
      { expression: 'db_pool_wait_seconds > 0.5', labels: { severity: 'page', who: '{{ $labels.team }}' } },
    ];
    expect((await analyse({ event, alert_rules: () => ({ rules }) })).text).toMatch(
      /rises from.*db_pool_wait/s,
    );
  });

  it('analyses unrelated alerts each, and names every one', async () => {
    const disks = Array.from({ length: 30 }, (_, index) => ({
      status: 'firing',
      labels: { alertname: 'DiskFull', instance: `db${index}:9100` },
      annotations: {},
      starts_at: at('10:10'),
    }));
    const others = Array.from({ length: 12 }, (_, index) => ({
      ...disks[0],
      starts_at: at('10:21'),
      labels: { alertname: `Other${index}` },
    }));
    const event = alertEvent();
    const report = await analyse({
      event: { ...event, refs: {}, alerts: [...disks, ...event.alerts, ...others] },
    });
    expect(report).toMatchObject({ verdict: 'likely_change', suspects: [{ commit: guilty }, {}] });
    expect(report.text).toContain(
      'PoolExhausted on checkout: likely caused by the deployment of checkout v1.4.2',
    );
    expect(report.text).toContain('DiskFull: the disk of db0:9100 is filling up');
    for (const { labels } of [...disks, ...others] as any[])
      expect(report.text).toContain(labels.instance ?? labels.alertname);
  });

  it('follows the earliest alert of a group that still fires, and tells the alerts apart', async () => {
    const [a, b, gone] = [
      { starts: at('10:25'), labels: { pod: 'a' } },
      { labels: { pod: 'b' } },
      { status: 'resolved', starts: at('01:00'), labels: { pod: 'gone' } },
    ].map((each) => alertEvent(each).alerts[0]);
    const report = await analyse({ event: { ...alertEvent(), alerts: [a, gone, b] } });
    expect(report.text).toContain('10:20 The alert fires');
    expect(report.evidence[0]).toMatchObject({ title: '2 alerts', items: ['`pod=b`', '`pod=a`'] });
  });

  it('adds a model’s reading of a real candidate, and nothing else of it', async () => {
    const plain = await analyse();
    const report = await analyse(
      modelSaying({ commit: guilty, explanation: 'Two connections are too few.' }),
    );
    expect(report).toMatchObject({ title: plain.title, suspects: plain.suspects });
    expect(report.evidence.at(-1)).toMatchObject({ origin: 'model', text: 'Two connections are too few.' });
    expect(await analyse(modelSaying({ commit: 'f'.repeat(40), explanation: 'Made up.' }))).toEqual({
      ...plain,
      evidence: [...plain.evidence, expect.objectContaining({ title: 'The model failed' })],
      text: expect.stringContaining(plain.text),
    });
  });

  it('still reports while Prometheus is down', async () => {
    const report = await analyse({ query_metrics: () => Promise.reject(new Unavailable('down')) });
    expect(report.suspects[0].commit).toBe(guilty);
    expect(report.text).toContain('the metric, which could not be read');
  });

  it('says "unknown" when it can see nothing', async () => {
    const report: any = await incident.run({ ...alertEvent(), alerts: [] }, toolHub({}));
    expect(report).toMatchObject({ title: 'PoolExhausted on checkout: cause unknown', verdict: 'unknown' });
  });
});
