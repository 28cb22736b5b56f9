import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, signalbox } from '../support/cli.ts';
import { startGitea } from '../support/gitea.ts';
import { SECRET, TestHub } from '../support/hub.ts';

const PAGE = readFileSync(join(ROOT, 'docs/start.md'), 'utf8');
const WAIT = { timeout: 90_000, interval: 250 };
const blockOf = (language: string) => PAGE.split(`\`\`\`${language}\n`)[1].split('```')[0];

test('the first page of the manual leads to a comment on a real forge that cannot reach the hub', async () => {
  const gitea = await startGitea();
  const acme = await gitea.addUser('acme');
  await acme.api('POST', '/user/repos', {
    name: 'shop',
    private: true,
    auto_init: true,
    default_branch: 'main',
  });
  const config = blockOf('yaml')
    .replace('type: github', 'type: gitea')
    .replaceAll(/https:\/\/(api\.)?github\.com/g, gitea.url)
    .replace('every: 20s', 'every: 2s');
  const env = { FORGE_TOKEN: acme.token, WEBHOOK_SECRET: SECRET };
  const hub = await TestHub.start(parse(config), {}, env);
  const doctor = await signalbox(['doctor'], { cwd: hub.dir, env });
  expect(doctor, doctor.stdout).toMatchObject({ status: 0 });

  await acme.commit('acme/shop', 'ping', 'ping.py', blockOf('python'));
  await acme.api('POST', '/repos/acme/shop/pulls', { head: 'ping', base: 'main', title: 'Ping' });
  const comments = () => acme.api('GET', '/repos/acme/shop/issues/1/comments');
  const warning = expect.stringContaining('TLS certificates');
  await expect.poll(comments, WAIT).toMatchObject([{ body: warning }]);

  await acme.commit('acme/shop', 'ping', 'ping.py', blockOf('python').replace('False', 'True'));
  await expect
    .poll(comments, WAIT)
    .toMatchObject([{ body: expect.not.stringContaining('TLS certificates') }]);
}, 240_000);
