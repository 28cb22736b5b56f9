import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { startNats } from '../support/nats.ts';
import { cleanUp, scratchDir, writeFiles } from '../support/scratch.ts';

test("what an agent's module sends to its parent is not taken for news of its start", async () => {
  const { hostAgents } = await import(`${ROOT}dist/cli/agent-hosts.js`);
  const { url } = await startNats();
  const dir = scratchDir();
  writeFiles(dir, {
    'agent.mjs': `process.send('ready'); process.send({}); throw new Error('no database');`,
  });
  const agent = {
    name: 'own',
    module: join(dir, 'agent.mjs'),
    login: { url: [url] },
    key: '',
    service: 'own',
  };
  const onDown = vi.fn();

  const host = hostAgents([agent], { level: 'silent', warn() {}, error() {} }, onDown);
  cleanUp(host.stop);
  await host.started;
  expect(onDown).toHaveBeenCalledWith(expect.stringContaining('no database'));
});
