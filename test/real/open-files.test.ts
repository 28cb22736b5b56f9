import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { scratchDir } from '../support/scratch.ts';

const script = (dir: string) => `
  import { closeSync, openSync } from 'node:fs';
  import { startEmbeddedServer } from './bus/server/embedded.js';
  import { hostAgents } from './cli/agent-hosts.js';
  import { SandboxSettings } from './schemas/config/sandbox.js';
  import { Git } from './workspace/git/git.js';
  import { trySandbox } from './workspace/sandbox/check.js';

  const dir = ${JSON.stringify(dir)};
  const say = (error) => console.log(error.message ?? error);
  say('Two files are left:');
  const held = [];
  try {
    for (;;) held.push(openSync('/dev/null'));
  } catch {
    held.slice(0, 2).forEach((file) => closeSync(file));
  }

  await new Git(dir).text(['version']).catch(say);
  await trySandbox({ dir, dataDir: dir, keys: { dir } }, SandboxSettings.parse({})).catch(say);
  await startEmbeddedServer({ program: 'true', dir, agents: [], visitors: [], pools: [], warn() {} }).catch(say);
  const host = hostAgents([], { warn() {} }, say);
  await host.started;
  await host.stop();`;

test('with too many files open, a program fails to start and its parent lives on', () => {
  const limited = ['-c', 'ulimit -n 512; exec "$@"', 'sh', process.execPath, '--input-type=module'];
  const printed = execFileSync('sh', limited, { cwd: `${ROOT}dist`, input: script(scratchDir()) });

  expect(String(printed).trim().split('\n').slice(1)).toEqual([
    'git could not start: too many files are open',
    'spawn bwrap EMFILE',
    expect.stringContaining('nats-server did not start (spawn true EMFILE)'),
    expect.stringMatching(/^its process ended with spawn .* EMFILE$/),
  ]);
});
