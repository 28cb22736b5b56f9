import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { startGitea } from '../support/gitea.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { scratchDir } from '../support/scratch.ts';

const NAME = 'dana/shop';
const REPO = `/repos/${NAME}`;
const tax = (rate: number) => `export const tax = (price) => price * ${rate};\n`;
const taxTests = (modifier = '') => `import { tax } from './tax.js';
test${modifier}('is a quarter of 4', () => expect(tax(4)).toBe(1));
for (const price of [8, 12, 16, 20]) test('is a quarter of ' + price, () => expect(tax(price)).toBe(price / 4));
`;
const FILES = {
  'tax.js': tax(0.25),
  'tax.test.js': taxTests(),
  // The test decides when the race is lost.
  'stock.js': "export const reserve = () => (process.env.RACE === 'lost' ? 'locked' : 'reserved');\n",
  'stock.test.js':
    "import { reserve } from './stock.js';\ntest('reserves', () => expect(reserve()).toBe('reserved'));\n",
};

const run = promisify(execFile);
let dana: any, hub: TestHub, cloneUrl: string;

/** Does what a CI job would: checks the commit out, runs Vitest, and uploads its report and its log. */
async function build(commit: string, query: string, race = 'won') {
  const cwd = scratchDir();
  await run('git', ['clone', '--quiet', cloneUrl, cwd]);
  await run('git', ['checkout', '--quiet', commit], { cwd });
  const args = [
    'run',
    '--globals',
    '--allowOnly',
    '--maxWorkers=1',
    '--reporter=default',
    '--reporter=junit',
    '--outputFile=junit.xml',
  ];
  const env = { PATH: process.env.PATH, RACE: race };
  const { stdout, stderr, code } = await run(join(ROOT, 'node_modules/.bin/vitest'), args, {
    cwd,
    env,
  }).catch((error) => error);
  const form = new FormData();
  form.append('report', new Blob([readFileSync(join(cwd, 'junit.xml'))]), 'junit.xml');
  form.append('log', new Blob([stdout + stderr]), 'console.log');
  await hub.send(`ci/junit?${query}&commit=${commit}&parts=1&result=${code ? 'FAILURE' : 'SUCCESS'}`, form);
}

async function propose(branch: string, path: string, text: string) {
  const commit = await dana.commit(NAME, branch, path, text);
  const { number } = await dana.api('POST', `${REPO}/pulls`, { head: branch, base: 'main', title: branch });
  /** Gitea's refusal, or "merged". */
  const merge = () =>
    dana.api('POST', `${REPO}/pulls/${number}/merge`, { Do: 'merge' }).then(() => 'merged', String);
  return {
    merge,
    build: (race?: string) => build(commit, `job=shop/PR-${number}&build=1&pr=${number}`, race),
    status: async (name = 'signalbox/tests') =>
      ((await dana.api('GET', `${REPO}/commits/${commit}/status`)).statuses ?? []).filter(
        ({ context }) => context === name,
      ),
    comments: `${REPO}/issues/${number}/comments`,
  };
}

const REFUSED = /required status checks/;

beforeAll(async () => {
  const gitea = await startGitea();
  dana = await gitea.addUser('dana');
  const bot = await gitea.addUser('signalbox');
  await dana.api('POST', '/user/repos', { name: 'shop', auto_init: true, default_branch: 'main' });
  await dana.api('PUT', `${REPO}/collaborators/signalbox`, { permission: 'admin' });
  let head = '';
  for (const [path, text] of Object.entries(FILES)) head = await dana.commit(NAME, 'main', path, text);
  await dana.api('POST', `${REPO}/branch_protections`, {
    rule_name: 'main',
    enable_status_check: true,
    status_check_contexts: ['signalbox/tests', 'signalbox/review'],
  });

  cloneUrl = `${gitea.url}/${NAME}.git`;
  hub = await TestHub.start({
    connections: {
      code: { type: 'gitea', url: gitea.url, token: bot.token, webhookSecret: SECRET },
      ci: { type: 'jenkins', webhookSecret: SECRET },
    },
    projects: {
      shop: { repo: { url: cloneUrl, forge: 'code', name: NAME }, jenkinsJobs: 'shop/**', gate: true },
    },
  });
  await dana.api('POST', `${REPO}/hooks`, {
    type: 'gitea',
    active: true,
    events: ['pull_request', 'issue_comment'],
    config: { url: `${hub.url}/hooks/code`, secret: SECRET, content_type: 'json' },
  });
  await build(head, 'job=shop/main&build=1&branch=main', 'lost');
  await build(head, 'job=shop/main&build=2&branch=main');
});

test('a protected branch refuses a real break, though a known flake fails beside it', async () => {
  const change = await propose('break', 'tax.js', tax(0.5));
  await change.build('lost');
  expect(await change.status()).toMatchObject([
    {
      context: 'signalbox/tests',
      status: 'failure',
      description: expect.stringMatching(/^Not excused: .*quarter/),
    },
  ]);
  await expect.poll(change.merge).toMatch(REFUSED);
});

test('it refuses a green build that ran one test of five', async () => {
  const change = await propose('only', 'tax.test.js', taxTests('.only'));
  await change.build();
  expect(await change.status()).toMatchObject([
    { description: expect.stringContaining('1 of its usual 5 tests') },
  ]);
  await expect.poll(change.merge).toMatch(REFUSED);
});

test('it merges over a known flake', async () => {
  const change = await propose('innocent', 'tax.js', `// A quarter.\n${tax(0.25)}`);
  await expect.poll(change.merge).toMatch(REFUSED);
  await change.build('lost');
  expect(await change.status()).toMatchObject([
    { status: 'success', description: expect.stringMatching(/^Excused: .*reserves \(flaky\)/) },
  ]);
  await expect.poll(change.merge).toBe('merged');
});

test('it refuses a silenced leak with green tests, until a maintainer accepts it', async () => {
  const change = await propose(
    'leak',
    'login.js',
    `login('ghp_${'a1B2'.repeat(9)}'); // signalbox-ignore[secret] revoked\n`,
  );
  await change.build();
  await expect.poll(() => change.status('signalbox/review')).toMatchObject([{ status: 'failure' }]);
  await expect.poll(change.merge).toMatch(REFUSED);

  const command = async () =>
    /\/signalbox accept \w+/.exec(JSON.stringify(await dana.api('GET', change.comments)))?.[0];
  await expect.poll(command).toBeDefined();
  await dana.api('POST', change.comments, { body: await command() });
  await expect.poll(change.merge).toBe('merged');
});
