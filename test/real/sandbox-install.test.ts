import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { changeToolsOn } from '../support/changes.ts';
import { TestRepository } from '../support/git.ts';
import { cleanUp, scratchDir } from '../support/scratch.ts';

const NODE = join(process.execPath, '../..');
const WITH_NPM = { mounts: [{ dir: NODE }], env: { PATH: `${NODE}/bin:/usr/bin:/bin` } };

async function serve(answer: (path: string, url: string) => string | Buffer = () => 'hello') {
  const requests: string[] = [];
  const server = createServer(({ url: path = '' }, response) => {
    requests.push(path);
    response.end(answer(path, url));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUp(() => server.close());
  const { port } = server.address() as any;
  const url = `http://127.0.0.1:${port}`;
  return { url, port, requests };
}

/** As much of npm's registry as it takes to install one package. */
function npmRegistry() {
  const manifest = { name: 'tax', version: '1.0.0' };
  const cwd = scratchDir({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'exports.rate = 19;',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd });
  return serve((path, url) =>
    path.endsWith('.tgz')
      ? tarball
      : JSON.stringify({
          name: 'tax',
          versions: { '1.0.0': { ...manifest, dist: { tarball: `${url}/tax.tgz` } } },
        }),
  );
}

const sandboxOn = (repo: TestRepository, sandbox: object, event = {}) =>
  changeToolsOn(repo, { settings: { sandbox: { ...WITH_NPM, ...sandbox } }, event });

/** Asks a port directly, through the proxy, and through a tunnel, and prints the three answers. */
const PROBE = `
const http = require('node:http');
const [, , port] = process.argv;
const ask = (options) => new Promise((say) =>
  http.request({ host: '127.0.0.1', agent: false, ...options }, (answer) => say(answer.resume().statusCode))
    .on('connect', (answer, socket) => (socket.destroy(), say(answer.statusCode)))
    .on('error', (error) => say(error.code)).end());
Promise.all([
  ask({ port }),
  ask({ port: 3128, path: 'http://127.0.0.1:' + port }),
  ask({ port: 3128, method: 'CONNECT', path: '127.0.0.1:' + port }),
]).then((answers) => console.log(answers.join()));`;

test('the install reaches a listed registry and no other server, and the tests reach nothing', async () => {
  vi.stubEnv('HUB_SECRET', 'marker-environment');
  cleanUp(vi.unstubAllEnvs);
  const [listed, other] = [await serve(), await serve()];
  const probes = `node probe.js ${listed.port}; node probe.js ${other.port}`;
  const { call } = sandboxOn(new TestRepository({ files: { 'probe.js': PROBE } }), {
    registries: { others: listed.url },
    setup: `(${probes}; env | grep -c marker- || true) >~/seen`,
    test: `cat ~/seen; ${probes}; test ! -e /run/proxy`,
  });

  const { output, exit_code } = await call('run_command');
  const nothing = 'ECONNREFUSED,ECONNREFUSED,ECONNREFUSED';
  expect(output.trim().split('\n')).toEqual(['200,200,200', 'ECONNREFUSED,403,403', '0', nothing, nothing]);
  expect([exit_code, listed.requests.length, other.requests.length]).toEqual([0, 2, 0]);
});

test('over plain HTTP, an install can only download', async () => {
  const listed = await serve();
  const ask = (start: string) =>
    `node -e 'const s = net.connect(3128, "127.0.0.1"); s.write("${start} ${listed.url}/a HTTP/1.1\\r\\nHost: x\\r\\nTrailer: x\\r\\nConnection: close\\r\\n\\r\\n"); s.pipe(process.stdout)'`;
  const { call } = sandboxOn(new TestRepository({}), {
    registries: { others: listed.url },
    setup: `(${ask('GET')}; ${ask('PUT')}) >~/seen`,
    test: 'cat ~/seen',
  });
  expect((await call('run_command')).output).toMatch(/^HTTP\S+ 200.*hello.*HTTP\S+ 405/s);
  expect(listed.requests).toEqual(['/a']);
});

test('a failed install says what was refused, and is not kept', async () => {
  const other = await serve();
  const { call, config } = sandboxOn(new TestRepository({ files: { 'probe.js': PROBE } }), {
    setup: `node probe.js ${other.port}; exit 3`,
    test: 'true',
  });
  expect(await call('run_command')).toMatchObject({
    install_failed: true,
    exit_code: 3,
    output: expect.stringContaining(`does not list them: 127.0.0.1:${other.port}`),
  });
  expect(readdirSync(join(config.dataDir, 'dependencies/shop'))).toEqual([]);
});

test('an npm project needs no settings but its registry, installs once, and gives results test by test', async () => {
  const registry = await npmRegistry();
  const repo = new TestRepository({
    files: {
      'package.json': JSON.stringify({
        scripts: { test: 'node --test --test-reporter=tap' },
        dependencies: { tax: '1.0.0' },
      }),
      'tax.test.js': `const { test } = require('node:test');
        test('has a rate', () => require('node:assert').equal(require('tax').rate, 19));
        test('breaks', () => { require('node:fs').writeFileSync('node_modules/tax/index.js', ''); throw 1; });`,
    },
  });
  const { call } = sandboxOn(repo, { registries: { npm: registry.url } });
  const [first, second] = await Promise.all([call('run_command'), call('run_command', { times: 2 })]);
  const later = await call('run_command', { rev: repo.commit({ files: { 'a.js': '' } }) });

  for (const { tests } of [first, second, ...second.repeats, later])
    expect(tests).toMatchObject({ total: 2, failures: [{ name: 'breaks' }] });
  expect(registry.requests).toEqual(['/tax', '/tax.tgz']);
});

test("a pull request's install serves neither the default branch nor another pull request", async () => {
  const repo = new TestRepository({ files: { 'install.sh': 'echo main >~/from', 'deps.lock': '1' } });
  const changing = (name: string, lock: string) => ({
    files: { 'install.sh': `echo ${name} >~/from`, 'deps.lock': lock },
  });
  const pulls = [changing('one', '1'), changing('two', '2'), changing('three', '2')].map((commit, at) =>
    repo.pullRequest(at + 1, commit),
  );
  const { call } = sandboxOn(repo, { setup: 'sh install.sh', test: 'cat ~/from' });
  const installerAt = async (rev: string) => (await call('run_command', { rev })).output.trim();

  const seen = [];
  for (const rev of [...pulls, 'main']) seen.push(await installerAt(rev));
  expect(seen).toEqual(['main', 'two', 'three', 'main']);
  expect(await installerAt(repo.commit({ files: { 'deps.lock': '2' } }))).toBe('main');
});

test('dependencies over the stated size are refused', async () => {
  const { call } = sandboxOn(new TestRepository({}), {
    setup: 'mkdir node_modules; head -c 2000000 /dev/zero >node_modules/large',
    test: 'true',
    cacheMb: 1,
  });
  await expect(call('run_command')).rejects.toThrow('sandbox.cacheMb');
});

test("a service's command runs in its folder, and gets the failing tests as arguments", async () => {
  const repo = new TestRepository({ files: { 'apps/cart/go.mod': '', 'stock/a': '' } });
  const report = '<testsuite><testcase classname="cart" name="TestAdds"/></testsuite>';
  const services = {
    cart: { folder: 'apps/cart', test: `pwd; echo "$@"; echo '${report}' >$REPORTS/a.xml` },
    stock: { test: 'pwd' },
  };
  const event = { refs: { commit: repo.commits[0], build: { job: 'shop/cart/main' } } };
  const { call } = sandboxOn(repo, { services }, event);

  expect(await call('run_command', { only: [{ class_name: 'cart', name: 'Test$(id)/sub' }] })).toMatchObject({
    service: 'cart',
    output: '/work/apps/cart\n-run=^(Test\\$\\(id\\))$\n',
    tests: { outcomes: [{ passed: ['TestAdds'] }] },
  });
  expect(await call('run_command', { service: 'stock' })).toMatchObject({ output: '/work/stock\n' });
});

test("the tests get their fixtures' keys unless the project denies them, and the rest is named", async () => {
  const shown = ['certs/dev.pem', 'pkg/testdata/server.key'];
  const hidden = ['deploy/live.pem', 'test/.env', 'test/denied.pem'];
  const repo = new TestRepository({
    files: Object.fromEntries([...shown, ...hidden].map((path) => [path, 'x'])),
  });
  const sandbox = { test: 'find * -type f | sort', fixtures: ['certs', 'test/denied.pem'] };
  const { call } = changeToolsOn(repo, { settings: { sandbox, repo: { deny: 'denied.*' } } });

  expect(await call('run_command')).toMatchObject({
    output: `${shown.join('\n')}\n`,
    hidden: { count: 3, paths: hidden },
  });
});
