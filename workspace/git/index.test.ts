import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import iconv from 'iconv-lite';
import { describe, expect, it, vi } from 'vitest';
import { RepositorySettings } from '../../schemas/config/repository.ts';
import { Forbidden, NotFound, Refused, Unauthenticated, Unavailable } from '../../schemas/errors.ts';
import { repositoryTools } from '../../schemas/tools/repository.ts';
import { TestRepository } from '../../test/support/git.ts';
import { cleanUp, freePort, scratchDir } from '../../test/support/scratch.ts';
import { openRepositories } from './index.ts';

const PASSWORD = 'p@ss' + '-for-cloning';
const AUTHORIZATION = `Basic ${btoa(`ci:${PASSWORD}`)}`;

function site(repo, { forge = {}, dir = scratchDir() } = {}) {
  const project: any = { name: 'shop', repo: repo && RepositorySettings.parse(repo) };
  const config: any = { dir, dataDir: join(dir, 'data'), projects: new Map([['shop', project]]) };
  const { tools, check } = openRepositories(config, new Map([['code', forge]]));
  /** The calls of one run. */
  const run = (refs = {}, source: any = { connection: 'ci' }) => {
    const scope = { project, event: { refs, source }, signal: new AbortController().signal };
    return (tool, args) => tools[tool](repositoryTools[tool].input.parse(args), scope);
  };
  return { run, check, mirrors: join(dir, 'data/repositories') };
}

const read = async (call, args = {}) => (await call('read_file', { path: 'a.txt', ...args })).text;
const version = (text) => ({ files: { 'a.txt': text } });

/** Git's own HTTP server behind a password. `/moved/…` redirects to it. */
async function serve(repo) {
  const urls: string[] = [];
  const outage = { after: Number.POSITIVE_INFINITY };
  const server = createServer((request, response) => {
    const url = request.url ?? '';
    urls.push(url);
    if (outage.after-- <= 0) return response.writeHead(503).end();
    if (url.startsWith('/moved')) return response.writeHead(302, { location: url.slice(6) }).end();
    if (request.headers.authorization !== AUTHORIZATION) return response.writeHead(401).end();
    const [PATH_INFO, QUERY_STRING] = url.split('?');
    const cgi = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const env = { PATH: process.env.PATH, GIT_PROJECT_ROOT: repo.dir, GIT_HTTP_EXPORT_ALL: '1', ...cgi };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin.on('error', () => {}));
    request.socket.write('HTTP/1.1 200 OK\r\nConnection: close\r\n');
    backend.stdout.pipe(request.socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => server.close());
  return { host: `127.0.0.1:${(server.address() as any).port}`, urls, outage };
}

describe('a mirror', () => {
  it("reads the event's commit, a pull request's too, or else the default branch", async () => {
    const repo = new TestRepository(version('one'));
    repo.git('checkout', '-qb', 'trunk');
    repo.commit(version('trunk'));
    const dir = scratchDir();
    const { run } = site({ url: relative(dir, repo.dir) }, { dir });
    expect(await read(run())).toBe('trunk');
    const head = repo.pullRequest(7, version('proposed'));
    expect(await read(run({ commit: head.slice(0, 10) }))).toBe('proposed');
    expect(await read(run(), { rev: 'refs/pull/7/head^' })).toBe('one');
    await expect(read(run({ commit: 'f'.repeat(40) }))).rejects.toThrow(NotFound);
  });

  it('finds a branch when the HEAD of the remote names none', async () => {
    const repo = new TestRepository(version('one'));
    repo.git('symbolic-ref', 'HEAD', 'refs/heads/never-pushed');
    expect(await read(site({ url: repo.dir }).run())).toBe('one');
  });

  it('shows each run what was pushed before it began, and fetches no more than that needs', async () => {
    const repo = new TestRepository(version('one'));
    const { host, urls } = await serve(repo);
    const { run } = site({ url: `http://${host}/.git`, user: 'ci', token: PASSWORD });
    await read(run());
    repo.commit(version('two'));
    urls.length = 0;
    expect(await read(run({}, { user: 'editor' }))).toBe('one');
    expect(await read(run({ commit: repo.commits[0] }))).toBe('one');
    expect(urls).toEqual([]);

    const call = run();
    expect(new Set(await Promise.all(Array.from({ length: 20 }, () => read(call))))).toEqual(
      new Set(['two']),
    );
    await read(call);
    expect(urls.filter((url) => url.includes('info/refs'))).toHaveLength(1);
  });

  it('knows no revision of an empty repository', async () => {
    await expect(read(site({ url: new TestRepository().dir }).run())).rejects.toThrow(NotFound);
  });

  it('never fetches into a repository around it, even when it is damaged', async () => {
    const around = new TestRepository(version('around'));
    const { run, mirrors } = site({ url: new TestRepository(version('one')).dir }, { dir: around.dir });
    await read(run());
    rmSync(join(mirrors, readdirSync(mirrors)[0], 'HEAD'));
    around.git('checkout', '--quiet', '--detach');
    expect(await read(run())).toBe('one');
    expect(around.git('rev-parse', 'main')).toBe(around.commits[0]);
  });

  it('is made again after it was deleted', async () => {
    const repo = new TestRepository(version('one'));
    const { run, mirrors } = site({ url: repo.dir });
    await read(run());
    rmSync(mirrors, { recursive: true });
    repo.commit(version('two'));
    expect(await read(run())).toBe('two');
  });

  it('is rid, after a restart, of the lock that would keep git from ever tidying it', async () => {
    const repo = new TestRepository(version('one'));
    const [before, after] = [site({ url: repo.dir }), site({ url: repo.dir })];
    await read(before.run());
    const mirror = join(after.mirrors, readdirSync(before.mirrors)[0]);
    repo.git('init', '--quiet', '--bare', mirror);
    const lock = join(mirror, 'objects/maintenance.lock');
    writeFileSync(lock, 'left behind');

    expect(await read(after.run())).toBe('one');
    expect(existsSync(lock) && readFileSync(lock, 'utf8')).not.toBe('left behind');
  });

  const packIn = (dir, ending = '.pack') => {
    const packs = join(dir, 'objects/pack');
    return join(packs, `${readdirSync(packs).find((name) => name.endsWith(ending))}`);
  };
  const rewrite = (file, change) => {
    const bytes = readFileSync(file);
    rmSync(file);
    writeFileSync(file, change(bytes));
  };
  it.for<[string, (dir: string) => void]>([
    ['a stale lock', (dir) => writeFileSync(join(dir, 'refs/heads/main.lock'), '')],
    ['an empty HEAD', (dir) => truncateSync(join(dir, 'HEAD'))],
    ['an empty ref', (dir) => truncateSync(join(dir, 'refs/heads/main'))],
    ['a broken config', (dir) => writeFileSync(join(dir, 'config'), '[core\0')],
    ['a lost pack', (dir) => rmSync(packIn(dir))],
    ['an empty pack index', (dir) => rewrite(packIn(dir, '.idx'), () => '')],
    ['a zeroed pack', (dir) => rewrite(packIn(dir), (bytes) => bytes.fill(0, 12, bytes.length - 20))],
  ])('heals from %s, which the check reports until then', async ([, damage]) => {
    const repo = new TestRepository(version('one'));
    const { run, check, mirrors } = site({ url: repo.dir });
    await read(run());
    expect(await check()).toMatchObject([{ ok: true }]);
    damage(join(mirrors, readdirSync(mirrors)[0]));
    expect(await check()).toMatchObject([{ ok: false, detail: expect.stringContaining('is damaged') }]);

    repo.commit(version('two'));
    expect(await Promise.all([read(run()), read(run(), { rev: 'main^' })])).toEqual(['two', 'one']);
    expect(await check()).toMatchObject([{ ok: true }]);
  });

  it('does not call a file missing that it cannot read', async () => {
    const repo = new TestRepository(version('one'));
    const { run, mirrors } = site({ url: repo.dir });
    await run()('git_log', {});
    // The file is the pack's last object: a head of one byte and 12 of content, before the checksum.
    rewrite(packIn(join(mirrors, readdirSync(mirrors)[0])), (bytes) =>
      bytes.fill(0, bytes.length - 33, bytes.length - 20),
    );
    expect(await read(run({ commit: repo.commits[0] }))).toBe('one');
  });

  it('is kept through an outage, in which no commit is called unknown', async () => {
    const repo = new TestRepository(version('one'));
    const { host, outage } = await serve(repo);
    const { run } = site({ url: `http://${host}/.git`, user: 'ci', token: PASSWORD });
    await read(run());
    const unknown = { commit: 'f'.repeat(40) };
    await expect(read(run(unknown))).rejects.toThrow(NotFound);

    // The fetch of the branches gets through, and that of the commit does not.
    outage.after = 1;
    await expect(read(run(unknown))).rejects.toThrow(Unavailable);
    await expect(read(run())).rejects.toThrow(Unavailable);
    expect(await read(run({ commit: repo.commits[0] }))).toBe('one');
  });

  it("takes nothing from the hub's environment", async () => {
    const repo = new TestRepository(version('one'));
    vi.stubEnv('GIT_DIR', '/nowhere');
    cleanUp(vi.unstubAllEnvs);
    expect(await read(site({ url: repo.dir }).run())).toBe('one');
  });
});

describe('credentials', () => {
  it('come from the URL or the forge, and are kept nowhere', async () => {
    const { host } = await serve(new TestRepository(version('one')));
    const forge = { cloneAuthorization: async () => AUTHORIZATION };
    expect(await read(site({ url: `http://${host}/.git`, forge: 'code' }, { forge }).run())).toBe('one');

    const { run, check, mirrors } = site({ url: `http://ci:${encodeURIComponent(PASSWORD)}@${host}/.git` });
    expect(await read(run())).toBe('one');
    expect(await check()).toEqual([
      { subject: 'repository of shop', ok: true, detail: `http://${host}/.git has 1 branch` },
    ]);
    const files = readdirSync(mirrors, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
    expect(stored).not.toMatch(/for-cloning|Basic/);
  });

  it('never follow a redirect, and are named when they are wrong', async () => {
    const { host, urls } = await serve(new TestRepository(version('one')));
    await expect(
      read(site({ url: `http://${host}/moved/.git`, user: 'ci', token: PASSWORD }).run()),
    ).rejects.toThrow('redirects');
    expect(urls).toHaveLength(1);

    const { run, check } = site({ url: `http://ci:wrong-password@${host}/.git` });
    await expect(read(run())).rejects.toThrow(Unauthenticated);
    const [{ ok, detail }] = await check();
    expect(ok).toBe(false);
    expect(detail).not.toContain('wrong-password');
  });
});

describe('a project', () => {
  it('refuses what cannot work, and tells that from an outage', async () => {
    await expect(read(site(undefined).run())).rejects.toThrow('project shop has no repository');
    for (const url of ['missing.git', '--upload-pack=false', 'ext::false'])
      await expect(read(site({ url }).run())).rejects.toThrow(Refused);
    await expect(read(site({ url: `http://127.0.0.1:${await freePort()}/shop.git` }).run())).rejects.toThrow(
      Unavailable,
    );
  });

  it('can narrow what agents see, but not open up secrets', async () => {
    const names = ['src/a.txt', 'src/.env', 'src/private/b.txt', 'src/c.SQL', 'other/d.txt'];
    const repo = new TestRepository({ files: Object.fromEntries(names.map((name) => [name, `in ${name}`])) });
    const call = site({ url: repo.dir, allow: 'src', deny: ['private/', '*.sql'] }).run();
    expect((await call('list_dir', { recursive: true })).paths).toEqual(['src/a.txt']);
    expect((await call('search_code', { text: 'in' })).matches).toHaveLength(1);
    expect((await call('git_diff', {})).omitted).toHaveLength(4);
    await expect(read(call, { path: 'other/d.txt' })).rejects.toThrow(Forbidden);
  });

  it('can name the encoding of its sources', async () => {
    const repo = new TestRepository({ files: { '订单.java': iconv.encode('// 计算总价\n', 'gbk') } });
    const call = site({ url: repo.dir, encoding: 'GBK' }).run();
    expect(await read(call, { path: '订单.java' })).toBe('// 计算总价\n');
    expect((await call('search_code', { text: '总价' })).matches).toEqual([
      { path: '订单.java', line: 1, text: '// 计算总价' },
    ]);
    expect((await call('git_diff', {})).diff).toMatch(/\+\+\+ b\/订单.java.*\+\/\/ 计算总价/s);
    expect(RepositorySettings.safeParse({ url: '.', encoding: 'klingon' }).success).toBe(false);
  });
});
