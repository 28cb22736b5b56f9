import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import fix from '../../agents/fix/index.ts';
import triage from '../../agents/triage/index.ts';
import { issueCertificate } from '../support/certificates.ts';
import { ROOT } from '../support/cli.ts';
import { TestRepository } from '../support/git.ts';
import { startSink } from '../support/http.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { startModel } from '../support/model.ts';
import { cleanUp, freePort, scratchDir, writeFiles } from '../support/scratch.ts';
import { launchChromium } from './chromium.ts';
import { startCodeServer } from './code-server.ts';
import { Workbench } from './workbench.ts';

vi.setConfig({ testTimeout: 240_000 });
const PATIENCE = { timeout: 90_000 };
const eventually = <Value>(look: () => Value) => expect.poll(look, PATIENCE);

const cartWith = (divisor: string) => `"""Prices, in cents."""


def subtotal(items):
    result = 0
    for i in range(len(items)):
        result = result + items[i]
    return result


def total(items, percent):
    cents = subtotal(items)
    return cents - cents * percent // ${divisor}

`;
const [SOUND, CART] = [cartWith('100'), cartWith('(percent - 10)')];
const LOOP = CART.split('\n').slice(4, 8).join('\n');
/** Only a rule on the syntax tree finds it, so the native parsers must have loaded. */
const MISTAKE = 'def run(request): return eval(request.args["code"])';
const FAILURE = `<failure message="ZeroDivisionError: integer division or modulo by zero">Traceback (most recent call last):
  File "/ci/shop/cart.py", line 13, in total
ZeroDivisionError: integer division or modulo by zero</failure>`;

/** The browser answers for it. A link to 127.0.0.1 would go through code-server's proxy. */
const CONSOLE = 'https://console.localhost';

let server: Awaited<ReturnType<typeof startCodeServer>>;
let model: Awaited<ReturnType<typeof startModel>>;
let hub: TestHub, repo: TestRepository, code: Workbench;
let address: string, certificates: string, token: string;
const outsideRequests: string[] = [];

async function startHub() {
  repo = new TestRepository({
    files: { 'cart.py': SOUND, 'test_cart.py': 'from cart import total\nassert total([2000], 10) == 1800\n' },
  });
  certificates = scratchDir();
  issueCertificate(certificates, 'ca');
  for (const name of ['hub', 'ada']) issueCertificate(certificates, name, 'ca');
  const [certFile, keyFile, clientCaFile] = ['hub.crt', 'hub.key', 'ca.crt'].map((name) =>
    join(certificates, name),
  );
  const listen = `127.0.0.1:${await freePort()}`;
  address = `https://${listen}`;
  model = await startModel('openai');
  hub = await TestHub.start({
    listen,
    publicUrl: CONSOLE,
    access: { tls: { certFile, keyFile, clientCaFile } },
    connections: { ci: { type: 'jenkins', webhookSecret: SECRET }, llm: model.connection },
    projects: {
      shop: {
        repo: { url: repo.dir },
        jenkinsJobs: ['shop/**'],
        sandbox: { test: 'python3 -B test_cart.py', setup: false },
      },
    },
    // The stand-in is for suggestions alone, so a fix is a revert.
    agents: Object.fromEntries(
      [triage, fix].map(({ name, needs }) => [name, { grant: needs.filter((need) => need !== 'model') }]),
    ),
  });
  token = await tokenFor(hub, 'ada', 'developer', 'shop');
  await build('main', repo.commits[0], '');
  repo.git('checkout', '--quiet', '-b', 'discounts');
  repo.commit({ files: { 'cart.py': CART }, message: 'Rework the discount' });
}

let builds = 0;
const build = (branch: string, commit: string, outcome: string) =>
  hub.send(
    `ci/junit?${new URLSearchParams({ job: 'shop/tests', build: `${++builds}`, branch, commit })}`,
    `<testsuite><testcase classname="test_cart" name="test_total">${outcome}</testcase></testsuite>`,
  );

async function buildExtension() {
  const vsix = join(scratchDir(), 'signalbox.vsix');
  await promisify(execFile)('npm', ['run', 'vsix', '--', vsix], { cwd: ROOT });
  return vsix;
}

beforeAll(async () => {
  [server] = await Promise.all([buildExtension().then(startCodeServer), startHub()]);

  const browser = await launchChromium('--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1');
  cleanUp(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1440, height: 860 }, colorScheme: 'dark' });
  context.setDefaultTimeout(PATIENCE.timeout);
  context.on('request', (request) => {
    if (/^https?:\/\/(?!127\.0\.0\.1:|console\.localhost\/)/.test(request.url()))
      outsideRequests.push(request.url());
  });
  code = new Workbench(await context.newPage());
}, 900_000);

/** The model's next answer. Gives what it was then asked. */
function modelSays(answer: object, when?: Promise<unknown>) {
  return new Promise<any>((resolve) => {
    model.reply = async ({ messages }) => {
      resolve({ task: messages[0].content, ...JSON.parse(messages[1].content).evidence });
      await when;
      return { answer: { explanation: 'It is `plainer`, and <b>no markup</b>.', ...answer } };
    };
  });
}

const suggestions = async () => (await hub.api('GET', '/traces?type=code_request')).traces;

async function selectLoop() {
  await code.goTo(5);
  await code.press(...Array(5).fill('Shift+ArrowDown'));
  await code.page.getByText(/Ln 10, Col 1 \(\d+ selected\)/).waitFor();
}

async function revert() {
  await code.run('File: Revert File');
  await eventually(() => code.textOf()).toBe(CART);
}

describe('in one window, one thing after another', () => {
  beforeAll(async () => {
    await code.visit(server.url, repo.dir, 'cart.py');
    await code.trust();
    await code.page.getByRole('tab', { name: /^Source Control/ }).click();
  }, 240_000);

  afterEach(async () => {
    expect(await code.popUps()).toEqual([]);
  });

  test('with no hub, an unsaved mistake is marked', async () => {
    await code.goTo(2);
    await code.type(MISTAKE);
    await eventually(code.squiggles).toBeGreaterThan(0);
    await revert();
    await eventually(code.squiggles).toBe(0);
  });

  test('signing in asks for the certificates that the hub needs, and a viewer is offered no suggestions', async () => {
    await code.choose('Sign In…');
    await code.answer("The hub's address", address);
    await code.answer('Your token', await tokenFor(hub, 'vic', 'viewer', 'shop'));
    await code.pick('Trust your own authority');
    await code.chooseFile("The authority's certificate", join(certificates, 'ca.crt'));
    await code.picker.getByText('this needs a client certificate').first().waitFor();
    await code.pick('Use a client certificate');
    await code.chooseFile('Your client certificate', join(certificates, 'ada.crt'));
    await code.chooseFile('Its private key', join(certificates, 'ada.key'));
    await eventually(code.status).toBe('Signalbox: no build');
    expect(await code.offers()).toEqual(['Sign Out']);

    await code.run('Signalbox: Sign In');
    await code.answer("The hub's address", address);
    await code.answer('Your token', token);
    await eventually(() => code.offers()).toEqual([
      'Generate Code…',
      'Generate a Test',
      'Optimize the Selection',
      'Rewrite Side by Side',
      'Sign Out',
    ]);
  });

  test('no code has left the machine so far, and the token is in no file', async () => {
    const { traces } = await hub.api('GET', '/traces');
    expect(traces.map(({ type }: any) => type).sort()).toEqual(['action', 'action', 'test_result']);
    expect(model.requests).toEqual([]);
    expect(
      spawnSync('grep', ['-rlF', '-D', 'skip', '--', token, server.home, repo.dir], { encoding: 'utf8' }),
    ).toMatchObject({ stdout: '' });
  });

  test('generated code is previewed, is applied as one edit, and tags the commit until it is undone', async () => {
    const written = 'def tax(cents):\n    return cents * 19 // 100';
    const asked = modelSays({ code: `\n${written}` });
    await code.goTo(14);
    await code.run('Signalbox: Generate Code');
    await code.answer('Leave it empty', 'Add 19% tax');
    expect(await asked).toMatchObject({ file: 'cart.py', instruction: 'Add 19% tax', target: '' });
    await eventually(() => code.textOf('modified')).toBe(`${CART}${written}\n`);
    await eventually(() => code.textOf('original')).toBe(CART);
    await eventually(code.said).toContain('It is plainer, and <b>no markup</b>.');

    await code.decide('Apply');
    await eventually(() => code.textOf()).toBe(`${CART}${written}\n`);
    const [{ trace_id }] = await suggestions();
    await eventually(code.commitMessage).toContain('[MCP:');
    expect((await code.commitMessage()).replace(/\s/g, '')).toBe(`[MCP:${trace_id}]`);
    await code.goTo(1);
    await code.press('Control+z');
    await eventually(() => code.textOf()).toBe(CART);
    await eventually(code.commitMessage).not.toContain('MCP');
  });

  test('an optimisation keeps what was typed meanwhile, and is refused where that is in its way', async () => {
    let answer = () => {};
    const asked = modelSays(
      { code: '    return sum(items)' },
      new Promise<void>((resolve) => (answer = resolve)),
    );
    await selectLoop();
    await code.choose('Optimize the Selection');
    expect((await asked).target).toBe(LOOP);
    await code.button('Cancel').waitFor();
    await code.goTo(1);
    await code.type('# Mine\n');
    // Once the extension has answered this, it has also heard of the typing.
    await code.offers();
    answer();
    await code.button('Show the Preview').click();
    const optimised = `# Mine\n${CART.replace(LOOP, '    return sum(items)')}`;
    await eventually(() => code.textOf('modified')).toBe(optimised);

    await code.goTo(8, 'original');
    await code.type('#');
    await eventually(code.said).toContain('cart.py has changed in those lines since you asked');
    expect(await code.button('Apply').isDisabled()).toBe(true);

    const askedAgain = modelSays({ code: '    return sum(items)' });
    await code.button('Ask Again').click();
    expect((await askedAgain).target).toBe(LOOP.replace('        result =', '#$&'));
    await code.decide('Apply');
    await eventually(() => code.textOf()).toBe(optimised);
    await eventually(code.commitMessage).toContain('[MCP:');
    await revert();
    await eventually(code.commitMessage).not.toContain('MCP');
  });

  test('each stop of the control, from "tidy only" to "rewrite", is a proposal with its own trace', async () => {
    const before = (await suggestions()).length;
    const tidied = CART.replaceAll('result', 'cents');
    const rewritten = CART.replace(LOOP, '    return sum(items)');
    const asked = modelSays({ code: tidied });
    await code.choose('Rewrite Side by Side');
    expect((await asked).task).toMatch(/^Only tidy/);
    await eventually(() => code.textOf('modified')).toContain('cents = cents + items[i]');

    await eventually(() => code.button('Apply').isEnabled()).toBe(true);
    const askedAgain = modelSays({
      code: rewritten,
      explanation: '`sum` does what the loop did, with no index.',
    });
    await code.panel.getByRole('slider').press('End');
    expect((await askedAgain).task).toMatch(/^Rewrite/);
    await eventually(() => code.textOf('modified')).toContain('return sum(items)');
    await eventually(code.said).toContain('sum does what the loop did');

    await code.panel.getByText('Tidy only').click();
    await eventually(() => code.textOf('modified')).toContain('cents = cents + items[i]');
    expect(await suggestions()).toHaveLength(before + 2);
    await code.decide('Discard');
    await eventually(() => code.textOf()).toBe(CART);
  });

  test('a test is never written over a file that the hub has not seen', async () => {
    writeFiles(repo.dir, { 'test_mine.py': '# Mine\n' });
    void modelSays({ code: 'assert True', file: 'test_mine.py' });
    await code.choose('Generate a Test');
    await eventually(code.said).toContain('test_mine.py exists already');
    await eventually(() => code.textOf('modified')).toBe('assert True\n');
    expect(await code.button('Apply').isDisabled()).toBe(true);
  });

  test('cancelling stops the agent', async () => {
    const asked = modelSays({}, new Promise(() => {}));
    await code.button('Ask Again').click();
    await asked;
    await code.decide('Cancel');
    await eventually(async () => (await suggestions())[0].outcome).toBe('skipped');
  });

  test('one undo takes a new file away again', async () => {
    void modelSays({ code: 'assert True', file: 'test_undone.py' });
    await code.choose('Generate a Test');
    await code.decide('Apply');
    await eventually(() => code.textOf()).toBe('assert True\n');
    await eventually(code.commitMessage).toContain('[MCP:');
    await code.goTo(1);
    await code.press('Control+z');
    await eventually(() => existsSync(join(repo.dir, 'test_undone.py'))).toBe(false);
    await eventually(() => code.textOf()).toBe(CART);
    await code.run('Git: Refresh');
    await eventually(code.commitMessage).not.toContain('MCP');
  });

  test("a generated test is a new file, and the chain leads from its commit's build back to it", async () => {
    const written = 'from cart import subtotal\nassert subtotal([1, 2]) == 3\n';
    void modelSays({ code: written, file: 'tests/test_subtotal.py' });
    await code.choose('Generate a Test');
    await eventually(() => code.textOf('modified')).toBe(written);
    const file = join(repo.dir, 'tests/test_subtotal.py');
    expect(existsSync(file)).toBe(false);
    await code.decide('Apply');
    await eventually(() => code.textOf()).toBe(written);
    expect(readFileSync(file, 'utf8')).toBe(written);

    await eventually(code.commitMessage).toContain('[MCP:');
    const tag = (await code.commitMessage()).replace(/\s/g, '');
    // VS Code's own git may hold the index for a moment.
    const commit = await vi.waitFor(() => repo.commit({ message: `Test the subtotal\n\n${tag}` }), PATIENCE);
    await code.run('Git: Refresh');
    await build('discounts', commit, FAILURE);
    const { traces } = await hub.api('GET', `/chain?q=${commit}`);
    expect(traces.map(({ trace_id }: any) => trace_id)).toContain((await suggestions())[0].trace_id);
    await eventually(code.commitMessage).not.toContain('MCP');
  });

  test("the status bar shows the red build, opens its trace, and brings a fix's patch", async () => {
    await code.tab(/^cart\.py/).click();
    await eventually(code.status).toBe('Build failed');
    await eventually(code.squiggles).toBe(1);
    const [red] = (await hub.api('GET', '/traces?type=test_result')).traces;

    const context = code.page.context();
    await context.route(`${CONSOLE}/**`, (route) => route.fulfill({ body: 'The console' }));
    const opening = context.waitForEvent('page');
    await code.choose("Open the Build's Trace");
    const opened = await opening;
    await opened.waitForURL(`${CONSOLE}/traces/${red.trace_id}`);
    await opened.close();
    await context.unrouteAll();

    await code.choose('Ask for a Fix');
    await eventually(() => code.textOf('modified')).toBe(SOUND);
    await eventually(code.said).toContain('makes the tests pass');
    await code.decide('Apply');
    await eventually(() => code.textOf()).toBe(SOUND);
    await revert();
  });

  test('with the hub down, or with no model, the local checks go on', async () => {
    await hub.stop();
    await code.run('Signalbox: Reconnect');
    await eventually(code.status).toBe('Signalbox: offline');
    await eventually(code.squiggles).toBe(0);
    await code.goTo(2);
    await code.type(MISTAKE);
    await eventually(code.squiggles).toBeGreaterThan(0);
    await revert();

    hub.configure({ ...hub.config, connections: { ci: hub.config.connections.ci } });
    await hub.start();
    await code.run('Signalbox: Reconnect');
    await eventually(code.status).toBe('Build failed');
    expect(await code.offers()).toEqual(["Open the Build's Trace", 'Ask for a Fix', 'Sign Out']);
  });

  test('an untrusted workspace is checked, and can neither redirect the token nor have git run its program', async () => {
    const decoy = await startSink();
    const names = ['signalbox.url', 'signalbox.hub', 'http.proxy'];
    const hostile = new TestRepository({
      files: {
        'run.py': `${MISTAKE}\n`,
        '.env': `SIGNALBOX_URL=${decoy.url}\n`,
        'signalbox.yaml': `listen: ${new URL(decoy.url).host}\n`,
        '.vscode/settings.json': JSON.stringify(Object.fromEntries(names.map((name) => [name, decoy.url]))),
      },
    });
    const mark = join(scratchDir(), 'ran');
    appendFileSync(join(hostile.dir, '.git/config'), `[core]\nfsmonitor = touch ${mark}\n`);

    await code.visit(server.url, hostile.dir, 'run.py');
    await eventually(code.squiggles).toBeGreaterThan(0);
    expect(await code.offers()).toEqual(['Manage Workspace Trust']);
    expect(existsSync(mark)).toBe(false);

    await code.trust();
    await eventually(code.status).toBe('Signalbox: no build');
    // Now git is asked, and the line is old.
    await eventually(code.squiggles).toBe(0);
    await code.choose('Sign Out');
    await eventually(() => code.offers()).toEqual(['Sign In…']);
    expect(decoy.requests).toEqual([]);
    expect(outsideRequests).toEqual([]);
  });
});

/** The system and processor that a library is for, by its ELF, Mach-O or PE header. */
function platformOf(library: Buffer) {
  const processors = { 62: 'x64', 183: 'arm64', 16777223: 'x64', 16777228: 'arm64', 34404: 'x64' };
  if (library.toString('latin1', 1, 4) === 'ELF') return ['linux', processors[library.readUInt16LE(18)]];
  if (library.readUInt32LE(0) === 0xfeedfacf) return ['darwin', processors[library.readUInt32LE(4)]];
  return ['win32', processors[library.readUInt16LE(library.readUInt32LE(60) + 4)]];
}

describe('the installed package', () => {
  test.each([
    ['win32', 'x64'],
    ['darwin', 'x64'],
    ['darwin', 'arm64'],
    ['linux', 'x64'],
    ['linux', 'arm64'],
  ])("ast-grep's own loaders find binaries for %s on %s", (platform, arch) => {
    const folder = join(server.extension, 'server');
    const grammars = readdirSync(join(folder, 'node_modules/@ast-grep')).filter((name) =>
      name.startsWith('lang-'),
    );
    const posing = `Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } });
      require.extensions['.node'] = (_, file) => console.log(file);
      require('@ast-grep/napi');
      for (const name of ${JSON.stringify(grammars)}) console.log(require('@ast-grep/' + name).libraryPath);`;
    const files = execFileSync(process.execPath, ['--eval', posing], { cwd: folder, encoding: 'utf8' });
    expect(grammars.length).toBeGreaterThanOrEqual(3);
    expect(
      files
        .trim()
        .split('\n')
        .map((file) => platformOf(readFileSync(file))),
    ).toEqual(Array(1 + grammars.length).fill([platform, arch]));
  });
});
