import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { Refused } from '../../schemas/errors.ts';
import { connect, projectOn, replyWith, threadOf } from '../../test/support/forge.ts';
import { startSink } from '../../test/support/http.ts';
import { cleanUp, scratchDir } from '../../test/support/scratch.ts';
import { HEAD, onGitHub } from '../../test/support/stand-in-forges.ts';
import adapter from './index.ts';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const PEM = String(privateKey.export({ type: 'pkcs1', format: 'pem' }));
const [thread, project] = [threadOf('acme/shop', 1), projectOn('acme/shop')];

async function asApp(key: object = { privateKey: PEM }, permissions?: Record<string, string>) {
  const github = await startGitHub({
    app: { id: '42', publicKey, permissions },
    repositories: { 'acme/shop': {} },
  });
  cleanUp(github.close);
  const pull = github.repository('acme/shop').openPull({ commits: [HEAD] });
  const reconnect = () => connect(adapter, { url: github.url, app: { id: 42, ...key } });
  return { github, pull, reconnect, code: reconnect() };
}

test('an app comments, clones and lists with one token, and gets another once that is revoked', async () => {
  const { github, pull, code, reconnect } = await asApp();
  const comments = code.comments.pull_request;
  const [posted] = await Promise.all([
    comments.create(thread, replyWith({ title: 'Red' })),
    comments.find(thread),
  ]);
  const [token, ...more] = github.access.installationTokens;
  expect(more).toEqual([]);
  expect(await code.cloneAuthorization(`${github.url}/acme/shop.git`)).toBe(
    `Basic ${btoa(`x-access-token:${token}`)}`,
  );

  github.access.installationTokens.clear();
  await comments.update(thread, posted, replyWith({ title: 'Green' }));
  expect(pull.comments).toMatchObject([
    { author: 'signalbox-app[bot]', body: expect.stringContaining('Green') },
  ]);
  expect(await reconnect().comments.pull_request.find(thread)).toEqual([posted]);
  expect((await code.discover()).repositories).toMatchObject([{ name: 'acme/shop' }]);
});

test("an app's key may be on one line, or in a file saved on Windows", async () => {
  const privateKeyFile = join(scratchDir({ 'app.pem': `\ufeff${PEM.replaceAll('\n', '\r\n')}` }), 'app.pem');
  for (const key of [{ privateKey: PEM.replaceAll('\n', '\\n') }, { privateKeyFile }])
    expect(await (await asApp(key)).code.check([project])).toMatchObject([{ ok: true }, { ok: true }]);
  expect(() => connect(adapter, { app: { id: 1, privateKey: 'no key' } })).toThrow(/PEM key/);
});

test('an app that may not comment is told which permission it lacks', async () => {
  const { code } = await asApp(undefined, { pull_requests: 'read', contents: 'read' });
  expect((await code.check([project]))[1]).toMatchObject({
    ok: false,
    detail: expect.stringContaining('Pull requests: write'),
  });
});

test('a secondary rate limit that comes as 403 is a temporary failure', async () => {
  const { forge, code } = await onGitHub();
  forge.quota.remaining = 0;
  await expect(code.comments.pull_request.find(thread)).rejects.toMatchObject({
    name: 'Unavailable',
    retryAfterMs: 1000,
  });
});

test('a spent quota waits for its reset, while any other 403 is final', async () => {
  const reset = String(Math.floor(Date.now() / 1000) + 3000);
  const sink = await startSink(() => ({
    status: 403,
    headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
  }));
  const failure = () =>
    connect(adapter, { url: sink.url, token: 't' })
      .comments.pull_request.find(thread)
      .catch((error: any) => error);
  expect((await failure()).retryAfterMs).toBeGreaterThan(2_000_000);
  sink.respond = () => ({
    status: 403,
    headers: { 'x-ratelimit-remaining': '4999' },
    body: 'Issue is locked',
  });
  expect(await failure()).toBeInstanceOf(Refused);
});

test("a repository's name cannot lead to another part of the API", async () => {
  const { forge, code } = await onGitHub();
  for (const name of ['../user', 'acme/..', 'acme/shop/hooks', 'acme/shop?x='])
    await expect(code.comments.pull_request.find(threadOf(name, 1))).rejects.toThrow(/owner\/name/);
  expect(forge.requests).toEqual([]);
});

test("the token for GitHub's API is given to git for GitHub's site alone", async () => {
  const { cloneAuthorization } = connect(adapter, { token: 't' });
  expect(await cloneAuthorization('https://github.com/acme/shop.git')).toMatch(/^Basic /);
  expect(await cloneAuthorization('https://github.com.example/acme/shop.git')).toBeUndefined();
});

test.each([
  ['https://api.github.com/repositories/42/pulls', /renamed.*repo\.name/],
  ['https://github.example.com/api/v3/repos/acme/shop', /connection's url/],
])('a 301 to %s names the setting to correct', async (location, advice) => {
  const { url } = await startSink(() => ({ status: 301, headers: { location } }));
  await expect(connect(adapter, { url, token: 'token' }).comments.pull_request.find(thread)).rejects.toThrow(
    advice,
  );
});
