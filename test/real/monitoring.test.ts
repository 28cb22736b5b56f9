import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { alertPipeline } from '../support/alerts.ts';
import { deployed, run } from '../support/deploy.ts';
import { scratchDir } from '../support/scratch.ts';

const RULES = deployed('monitoring/alerts.yaml');
const { rules } = parse(readFileSync(RULES, 'utf8')).groups[0];
const queries: string[] = JSON.parse(
  readFileSync(deployed('monitoring/dashboard.json'), 'utf8'),
).panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '5m')));

const promtool = (args: string[], content: object) =>
  run('promtool', [...args, join(scratchDir({ 'file.yaml': stringify(content) }), 'file.yaml')]);

/** For each alert: a series, its values in good health, and its values in trouble. */
const CASES = {
  SignalboxNotReady: ['signalbox_ready', '1x40', '1 stale'],
  SignalboxHubDown: ['up{job="signalbox"}', '1x40', '0x40'],
  SignalboxNoLeader: ['signalbox_leader', '1x40', '0x40'],
  SignalboxUpkeepFails: ['signalbox_chores_failing', '0x40', '1x40'],
  SignalboxWebhooksRefused: ['signalbox_webhooks_total{connection="ci",status="401"}', '3x40', '0+2x40'],
  SignalboxWorkIsLate: ['signalbox_lag_seconds{queue="runs"}', '5x40', '0+60x40'],
  SignalboxDeadLetters: ['signalbox_tasks{queue="runs",state="dead"}', '2x40', '2x20 3x20'],
  SignalboxSealIsOld: ['signalbox_seal_age_seconds', '300x40', '0+60x40'],
  SignalboxRoomIsShort: ['signalbox_room_seconds', '9000000x40', '900000x40'],
  SignalboxKeyIsMissing: ['signalbox_keys_ahead', '1x40', '0x40'],
};

test('each alert fires in trouble, and only then', async () => {
  const tests = rules.flatMap(({ alert }) => {
    const [series, ...health] = CASES[alert];
    const expr = `count(ALERTS{alertname="${alert}", alertstate="firing"}) or vector(0)`;
    return health.map((values, value) => ({
      interval: '1m',
      input_series: [{ series, values }],
      promql_expr_test: [{ expr, eval_time: '35m', exp_samples: [{ labels: '{}', value }] }],
    }));
  });
  expect((await promtool(['test', 'rules'], { rule_files: [RULES], tests })).stdout).toContain('SUCCESS');
});

test("the dashboard's queries are valid PromQL", async () => {
  const groups = [{ name: 'dashboard', rules: queries.map((expr, at) => ({ record: `panel:${at}`, expr })) }];
  expect((await promtool(['check', 'rules'], { groups })).stdout).toContain('SUCCESS');
});

test('a hub serves every metric that they name, in a form that promtool accepts', async () => {
  const { hub } = await alertPipeline();
  await hub.start();
  const text = await (
    await fetch(`${hub.url}/metrics`, { headers: { authorization: `Bearer ${hub.token}` } })
  ).text();

  const named =
    [...queries, ...rules.map(({ expr }) => expr)].join(' ').match(/(signalbox|process)_\w+/g) ?? [];
  expect(named.filter((name) => !text.includes(`# TYPE ${name.replace(/_bucket$/, '')} `))).toEqual([]);

  const input = `${text.match(/^(# \w+ )?signalbox_.*$/gm)?.join('\n')}\n`;
  expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
    stderr: '',
    status: 0,
  });
});
