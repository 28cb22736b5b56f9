import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchDir } from '../../test/support/scratch.ts';
import { loadConfig } from './load.ts';

const load = (text: string | Buffer) =>
  loadConfig(join(scratchDir({ 'signalbox.yaml': text }), 'signalbox.yaml'));

const CLEAN = `connections:
  alerts: { type: prometheus, webhookSecret: "päss wörd" }
projects:
  shop:
    alertLabels: { tier: 1, module: billing }
`;

test('an empty file, and blocks left empty, give the defaults', async () => {
  for (const text of ['', '# nothing\n', 'connections:\nprojects:\nroutes:\n']) {
    const { config } = await load(text);
    expect(config).toMatchObject({
      listen: { host: '127.0.0.1', port: 8470 },
      dataDir: join(config.dir, 'data'),
      routes: [],
    });
  }
});

test('a byte order mark and CRLF change nothing, and labels stay text', async () => {
  const { config } = await load(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`);

  expect(config.connections.alerts?.webhookSecret).toEqual(['päss wörd']);
  expect(config.projects.get('shop')?.alertLabels).toEqual({ tier: '1', module: 'billing' });
});

test('a value from the environment is never read as YAML, and is known as a secret', async () => {
  vi.stubEnv('HOOK_SECRET', 'a: [b # $& c');

  const { config } = await load(
    'connections:\n  alerts:\n    type: prometheus\n    webhookSecret: ${HOOK_SECRET}\n',
  );

  expect(config.connections.alerts?.webhookSecret).toEqual(['a: [b # $& c']);
  expect(config.secrets).toEqual(['a: [b # $& c']);
});

test('a variable may stand unquoted inside braces, as people write it', async () => {
  vi.stubEnv('HOOK_SECRET', '0123');

  const { config } = await load(
    'connections:\n  alerts: { type: prometheus, webhookSecret: ${HOOK_SECRET} }\n',
  );

  expect(config.connections.alerts?.webhookSecret).toEqual(['0123']);
});

test('projects share defaults, and their own settings win', async () => {
  const { config } = await load(`projectDefaults: { limits: { runsPerHour: 5, ticketsPerHour: 1 } }
projects: { a: {}, b: { limits: { runsPerHour: 9 } } }`);

  expect(config.projects.get('a')?.limits).toMatchObject({ runsPerHour: 5, ticketsPerHour: 1 });
  expect(config.projects.get('b')?.limits).toMatchObject({ runsPerHour: 9, ticketsPerHour: 1 });
});

test.each([
  [`${CLEAN}    jenkinsJob: [x]\n`, /:6: projects.shop.jenkinsJob: is not a setting/],
  [
    `${CLEAN}    incidentsTo: [tickets]\n`,
    /:6: projects.shop.incidentsTo: there is no connection "tickets"; choose from alerts/,
  ],
  [
    `${CLEAN}routes:\n  - { on: incident_analysis, agent: incident }\n  - { on: alert, agent: incident }\n`,
    /:8: routes.1.on/,
  ],
  [`${CLEAN}routes:\n  - on: deployment\n`, /:7: routes.0.agent: is missing/],
  [
    `${CLEAN}routes:\n  - { on: deployment, agent: review, timeout: 30 }\n`,
    /:7: routes.0.timeout: write a duration with its unit/,
  ],
  [`${CLEAN}projectDefaults:\n  limits: { runsPerHour: many }\n`, /:7: projectDefaults.limits.runsPerHour/],
  ['connections:\n  out:\n    type: webhook\n    url: example.com\n', /:4: connections.out.url: write a URL/],
  ['connections:\n  ci: { type: travis }\n', /:2: connections.ci.type: choose from .*jenkins/],
  ['connections:\n  my ci: { type: jenkins }\n', /:2: connections.my ci: use up to 64 letters/],
  ['connections:\n  a:\n    type: prometheus\n    webhookSecret: 012345\n', /:4: .*in quotes/],
  [
    'connections:\n  a:\n    type: prometheus\n    webhookSecret: ${NOT_SET_ANYWHERE}\n',
    /:4: .*NOT_SET_ANYWHERE is not set/,
  ],
  ['routes:\n  - { on: deployment, agent: review, timeout: 30d }\n', /:2: routes.0.timeout: .*at most 24h/],
  ['listen: 8470\n', /:1: listen: write host:port/],
  ['dataDir: .\n', /keys.dir: must lie outside dataDir/],
  ['listen: a:1\nlisten: b:2\n', /:2: .*unique/],
  ['connections:\n\tci: {}\n', /:2: .*[Tt]ab/],
  ['agents:\n  mine: { module: ./missing.mjs }\n', /:2: agents.mine.module: there is no file/],
  [Buffer.from('# größer', 'latin1'), /not UTF-8/],
])('an error names its key and line: %j', async (text, message) => {
  await expect(load(text)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(message),
  });
});

test.each([
  ['projects: &all { shop: *all }', /signalbox\.yaml: .*circular/],
  [`projects${': a'.repeat(50_000)}`, /signalbox\.yaml/],
])('a file with no bottom is refused by name', async (text, cause) => {
  await expect(load(text)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(cause),
  });
});
