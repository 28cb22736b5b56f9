import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { isDebian, unpackDebianPackage } from '../../bus/server/debian.ts';
import { provideNatsServer } from '../../bus/server/install.ts';
import { OLDEST_NATS } from '../../bus/server/version.ts';
import { alert } from '../support/alerts.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { scratchDir } from '../support/scratch.ts';

const versionOf = (program: string) => execFileSync(program, ['--version'], { encoding: 'utf8' });

test.runIf(isDebian())(
  'a hub works on the oldest NATS, and its store goes on under the one that is installed now',
  { timeout: 300_000 },
  async () => {
    const oldest = await unpackDebianPackage(scratchDir(), 'trixie');
    expect(versionOf(oldest)).toContain(OLDEST_NATS);
    expect(versionOf(await provideNatsServer(console.error))).not.toContain(OLDEST_NATS);
    const handles = ['incident_analysis'];
    const hub = await TestHub.start(
      {
        connections: { alerts: { type: 'prometheus', webhookSecret: SECRET } },
        agents: { mine: { module: './mine.mjs' } },
        defaultRoutes: false,
        routes: [{ id: 'alerts', on: handles, agent: 'mine', reply: [] }],
      },
      { 'mine.mjs': kitAgent('return { title: event.title };', { handles }) },
      { PATH: `${dirname(oldest)}:${process.env.PATH}` },
    );
    const body = alert('Answered');
    const answered = await hub.send('alerts', body);
    await hub.cli('route', 'pause', 'alerts');
    const waiting = await hub.post('alerts', alert('Waiting'));
    expect((await hub.cli('doctor')).stdout).toContain(OLDEST_NATS);
    await hub.kill();

    hub.env = {};
    await hub.start();

    expect((await hub.cli('doctor')).stdout).not.toContain(OLDEST_NATS);
    expect(await hub.api('GET', `/traces/${waiting.trace_id}/summary`)).toMatchObject({ outcome: 'pending' });
    await hub.cli('route', 'resume', 'alerts');
    expect(await hub.settled(waiting.trace_id)).toMatchObject({ outcome: 'reported' });
    expect(await hub.post('alerts', body)).toMatchObject({ trace_id: answered.trace_id, duplicate: true });
    expect(await hub.api('POST', `/traces/${answered.trace_id}/replay`)).toMatchObject({ identical: true });
    expect((await hub.cli('audit', 'verify', '--json')).json).toMatchObject({ ok: true });
  },
);
