import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { looksLikeTestReport } from '../../adapters/kit/reports/index.ts';
import { Event } from '../../schemas/events.ts';
import { recordsOf, SECRET, TestHub } from '../support/hub.ts';

const SAMPLES = process.env.SIGNALBOX_SAMPLES;
if (!SAMPLES) throw new Error('Set SIGNALBOX_SAMPLES to the folder of public samples');

const sample = (folder: string, file: string) => readFileSync(join(SAMPLES, folder, file));
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(SAMPLES, folder)).filter((file) => pattern.test(file));

let hub: TestHub;
beforeAll(async () => {
  hub = await TestHub.start({
    connections: {
      ci: { type: 'jenkins', webhookSecret: SECRET },
      alerts: { type: 'prometheus', webhookSecret: SECRET },
    },
    defaultRoutes: false,
  });
});

const eventOf = async (target: string, body: Buffer): Promise<any> =>
  Event.parse(recordsOf(await hub.send(target, body), 'event')[0].event);

const expected = String(sample('junit', 'expected.tsv')).trim().split('\n').slice(1);

test.each(expected.map((line) => line.split('\t')))('%s has %s tests', async (file, ...counts) => {
  const { tests } = await eventOf(`ci/junit?job=${file}&build=1`, sample('junit', file));
  const [total, failed, skipped] = counts.map(Number);
  // The samples' own counts take a disabled test for a pass.
  const disabled = String(sample('junit', file)).match(/status=.disabled/g)?.length ?? 0;
  expect(tests).toMatchObject({ total, failed, skipped: skipped + disabled });
  expect(looksLikeTestReport(sample('junit', file))).toBe(true);
});

test.each(filesIn('jenkins', /^testreport/))('%s has the counts that Jenkins gave it', async (file) => {
  const { failCount, skipCount, passCount, totalCount } = JSON.parse(String(sample('jenkins', file)));
  const { tests } = await eventOf(`ci/junit?job=${file}&build=1`, sample('jenkins', file));
  expect(tests).toMatchObject({
    total: totalCount ?? failCount + skipCount + passCount,
    failed: failCount,
    skipped: skipCount,
  });
});

test.each(filesIn('jenkins', /^notify/))('%s is accepted if its build has finished', async (file) => {
  const body = sample('jenkins', file);
  const { name, build } = JSON.parse(String(body));
  if (!build.status) expect(await hub.post('ci', body)).toEqual({ status: 200, ignored: expect.any(String) });
  else expect((await eventOf('ci', body)).refs.build).toMatchObject({ job: name, number: build.number });
});

test.each(filesIn('alertmanager', /^(?!grafana-legacy)/))('%s is accepted', async (file) => {
  const body = sample('alertmanager', file);
  const { alerts, status } = JSON.parse(String(body));
  expect(await eventOf('alerts', body)).toMatchObject({
    status,
    title: expect.stringContaining(alerts[0].labels.alertname),
    alerts: { length: alerts.length },
  });
});

test.each([
  ...filesIn('jenkins', /^cloudevent/).map((file) => ['jenkins', file, 'ci', 'CloudEvents']),
  ...filesIn('alertmanager', /^grafana-legacy/).map((file) => [
    'alertmanager',
    file,
    'alerts',
    'legacy alerting',
  ]),
])('%s/%s is refused by name', async (folder, file, target, name) => {
  expect(await hub.post(target, sample(folder, file))).toEqual({
    status: 400,
    error: expect.stringContaining(name),
  });
});
