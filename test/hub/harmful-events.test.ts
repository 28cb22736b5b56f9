import { beforeAll, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { mcpServer } from '../support/mcp.ts';

/** Healthy runs last until the harmful one has struck, so that they are in hand then. Blocking this way costs no CPU. */
const work = (agent: string, harm: string) => `
  const { existsSync, writeFileSync } = await import('node:fs');
  const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
  if (event.labels.alertname === 'Harmful') { writeFileSync('${agent}.struck', ''); ${harm}; }
  while (!existsSync('${agent}.struck')) await pause();
  await pause();`;
const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000)';
const onKit = (agent: string, harm: string) => kitAgent(`${work(agent, harm)} return { title: 'done' };`);

const agents = {
  blocked: { module: './blocked.mjs' },
  crashing: { module: './crashing.mjs' },
  server: { command: [process.execPath, 'server.mjs'] },
};
let hub: TestHub;

beforeAll(async () => {
  const route = { on: 'incident_analysis', reply: [], limits: false, retries: 0 };
  hub = await TestHub.start(
    {
      connections: { alerts: { type: 'prometheus', webhookSecret: SECRET } },
      agents,
      defaultRoutes: false,
      routes: Object.keys(agents).map((agent) => ({
        ...route,
        id: `to-${agent}`,
        agent,
        when: { service: agent },
      })),
    },
    {
      'blocked.mjs': onKit('blocked', BLOCK),
      'crashing.mjs': onKit('crashing', 'process.exit(1)'),
      'server.mjs': mcpServer(
        `[{ name: 'x', run: async ({ event }) => { ${work('server', 'process.exit(1)')} return 'done'; } }]`,
      ),
    },
  );
});

test.concurrent.for(Object.keys(agents))(
  'with the %s agent, the event that stops its process is the only dead letter',
  async (service, { expect }) => {
    const post = async (name: string) =>
      (await hub.post('alerts', alert(name, { labels: { service } }))).trace_id;
    const healthy: string[] = [];
    for (let count = 0; count < 10; count++) healthy.push(await post(`Healthy${count}`));
    const harmful = await post('Harmful');

    // It takes three rounds, each with a silence and a new process.
    await expect
      .poll(() => hub.api('GET', `/traces/${harmful}/summary`), { interval: 500, timeout: 100_000 })
      .toMatchObject({ outcome: 'dead_letter' });
    for (const trace of healthy) expect((await hub.settled(trace)).outcome).toBe('reported');
    expect(recordsOf(await hub.settled(harmful), 'dead_letter')[0].reason).toContain('the agent stopped');
    expect((await hub.settled(await post('Later'))).outcome).toBe('reported');
  },
);
