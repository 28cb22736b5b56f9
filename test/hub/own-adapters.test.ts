import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { signedWebhook, startPagerDuty } from '../../examples/adapters/pagerduty-stand-in.mjs';
import { ROOT, signalbox } from '../support/cli.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { cleanUp, scratchDir } from '../support/scratch.ts';

const PAGERDUTY = readFileSync(`${ROOT}examples/adapters/pagerduty.mjs`);

const adapterWith = (members: string) => `import { defineAdapter, z } from 'signalbox/adapter';
export default defineAdapter({ settings: z.strictObject({}), connect: () => ({}), ${members} });`;

const AGENT = kitAgent(
  `hub.log.info('Reading the notes');
   const { data } = await hub.call('pager.notes', {});
   return { title: event.status + ' in ' + event.project + ', after ' + data.notes.length + ' notes' };`,
  { needs: ['pager.notes'] },
);

let hub: TestHub;
let pagerDuty: Awaited<ReturnType<typeof startPagerDuty>>;

beforeAll(async () => {
  pagerDuty = await startPagerDuty();
  cleanUp(pagerDuty.close);
  hub = await TestHub.start(
    {
      connections: {
        pager: { module: './pagerduty.mjs', ...pagerDuty.settings, webhookSecret: SECRET },
        sloppy: { module: './sloppy.mjs', webhookSecret: SECRET },
      },
      projectDefaults: { incidentsTo: 'pager' },
      projects: { other: { alertLabels: { service: 'checkout' } }, shop: { pagerdutyServices: 'PSHOP01' } },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'incident_analysis', agent: 'mine' }],
    },
    {
      'pagerduty.mjs': PAGERDUTY,
      'mine.mjs': AGENT,
      'sloppy.mjs': adapterWith(
        "connect: () => ({ receiver: { translate: () => ({ identity: ['a'], event: { type: 'review_code' } }) } })",
      ),
    },
  );
});

test("a module's event finds its project, uses its tool, and is answered once", async () => {
  const { body, headers } = signedWebhook('incident.triggered', SECRET);
  const trace = await hub.send('pager', body, headers);
  expect(await hub.post('pager', body, headers)).toMatchObject({ duplicate: true });
  const resolved = signedWebhook('incident.resolved', SECRET, { occurred_at: '2026-01-31T09:50:00Z' });
  await hub.send('pager', resolved.body, resolved.headers);

  expect(pagerDuty.notes).toMatchObject([
    { incident: 'Q1ABCDEF', content: expect.stringMatching(/^firing in shop, after 0 notes/) },
    { incident: 'Q1ABCDEF', content: expect.stringMatching(/^resolved in shop, after 1 notes/) },
  ]);
  expect(recordsOf(trace, 'call')).toMatchObject([{ tool: 'pager.notes' }]);
  expect(await hub.api('POST', `/traces/${trace.trace_id}/replay`, {})).toMatchObject({ identical: true });
  expect(hub.output).toContain(`"agent":"mine","trace_id":"${trace.trace_id}","msg":"Reading the notes"`);
});

test('a wrong signature, a wrong body and a wrong translation are each named', async () => {
  const { body, headers } = signedWebhook('incident.triggered', 'another secret');
  expect(await hub.post('pager', body, headers)).toMatchObject({ status: 401 });
  expect(await hub.post('pager', {})).toMatchObject({ status: 400, error: expect.stringContaining('V3') });
  expect(await hub.post('sloppy', {})).toMatchObject({ status: 503 });
  await expect.poll(() => hub.output).toMatch(/"connection":"sloppy","fault":"event.title/);
});

test('with no package beside it, or another, a module gets the kit; and what is wrong with one has its line', async () => {
  const cwd = scratchDir({
    'node_modules/signalbox/package.json': '{ "exports": {} }',
    'pagerduty.mjs': PAGERDUTY,
    'clash.mjs': adapterWith('projects: { settings: { repo: z.string() }, claim() {} }'),
    'plain.mjs': 'export default {};',
    'broken.mjs': 'export default (',
    'signalbox.yaml': `connections:\n${['pagerduty', 'plain', 'broken', 'missing', 'clash'].map((name) => `  ${name}: { module: ./${name}.mjs }`).join('\n')}`,
  });

  const { status, stderr } = await signalbox(['doctor'], { cwd });

  expect(status).toBe(2);
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/:3: connections.plain.module: .*defineAdapter/),
    expect.stringMatching(/:4: connections.broken.module: could not be loaded/),
    expect.stringMatching(/:5: connections.missing.module: there is no file/),
    expect.stringMatching(/:6: connections.clash: its adapter adds "repo"/),
  ]);
});
