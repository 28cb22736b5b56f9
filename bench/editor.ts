/** Times `signalbox lsp` from a save to its diagnostics, for a file of 2,000 lines in each language. It needs Linux. */
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  createProtocolConnection,
  PublishDiagnosticsNotification,
  type PublishDiagnosticsParams,
} from 'vscode-languageserver-protocol/node';
import { inColumns } from '../text/wording.ts';
import { LANGUAGES, type Language, sourceIn } from './editor-sources.ts';
import { MAIN, percentile } from './programs.ts';

const LINES = 2000;
const SAVES = Number(process.env.SAVES ?? 20);
const TARGET_MS = 100;

const dir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
mkdirSync(join(dir, '.signalbox/rules'), { recursive: true });
for (const language of LANGUAGES) {
  const { extension, rule } = language;
  writeFileSync(join(dir, `edited.${extension}`), sourceIn(language, LINES));
  if (rule)
    writeFileSync(join(dir, `.signalbox/rules/${extension}.yml`), JSON.stringify({ id: extension, ...rule }));
}
for (const args of [
  'init --quiet',
  'add .',
  '-c user.name=a -c user.email=a@example.com commit --quiet -m a',
])
  execFileSync('git', args.split(' '), { cwd: dir });

const server = spawn(process.execPath, [MAIN, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
const client = createProtocolConnection(server.stdout, server.stdin);
let onDiagnostics = (_: PublishDiagnosticsParams) => {};
client.onNotification(PublishDiagnosticsNotification.type, (params) => onDiagnostics(params));
client.listen();

/** Of the thread that does the checks. Unlike the clock, other work on the machine hardly changes it. */
const cpuMs = () => Number.parseInt(readFileSync(`/proc/${server.pid}/schedstat`, 'utf8'), 10) / 1e6;

async function timed(uri: string, version: number, send: () => Promise<unknown>) {
  const [start, cpu] = [performance.now(), cpuMs()];
  const answer = new Promise<number>((resolve) => {
    onDiagnostics = (params) =>
      params.uri === uri && params.version === version && resolve(params.diagnostics.length);
  });
  await send();
  return { found: await answer, ms: performance.now() - start, cpu: cpuMs() - cpu };
}

/** Each save follows a change at once, so that nothing was checked beforehand. */
async function measure(language: Language, name: string) {
  const uri = pathToFileURL(join(dir, `${name}.${language.extension}`)).href;
  const textDocument = {
    uri,
    languageId: language.extension,
    version: 0,
    text: sourceIn(language, LINES, 0),
  };
  const opening = await timed(uri, 0, () =>
    client.sendNotification('textDocument/didOpen', { textDocument }),
  );
  const saves = [];
  for (let version = 1; version <= SAVES; version++) {
    await sleep(100);
    const change = {
      textDocument: { uri, version },
      contentChanges: [{ text: sourceIn(language, LINES, version) }],
    };
    const save = await timed(uri, version, () =>
      Promise.all([
        client.sendNotification('textDocument/didChange', change),
        client.sendNotification('textDocument/didSave', { textDocument: { uri } }),
      ]),
    );
    if (save.found === 0) throw new Error(`The mistake in ${uri} was not found.`);
    saves.push(save);
  }
  await client.sendNotification('textDocument/didClose', { textDocument: { uri } });
  const [times, cpu] = [saves.map(({ ms }) => ms), saves.map(({ cpu }) => cpu)];
  if (percentile(times, 0.95) >= TARGET_MS) process.exitCode = 1;
  const figures = [
    opening.ms,
    percentile(times, 0.5),
    percentile(times, 0.95),
    percentile(cpu, 0.5),
    percentile(cpu, 0.95),
  ];
  return [`${name}.${language.extension}`, ...figures.map((ms) => ms.toFixed(0))];
}

try {
  await client.sendRequest('initialize', {
    processId: null,
    rootUri: pathToFileURL(dir).href,
    capabilities: {},
  });
  await client.sendNotification('initialized', {});
  const rows = [['ms', 'opening', 'save: median', 'p95', 'CPU: median', 'p95']];
  for (const language of LANGUAGES)
    for (const name of ['edited', 'new']) rows.push(await measure(language, name));
  console.log(inColumns(rows).join('\n'));

  await sleep(1000);
  const before = cpuMs();
  await sleep(5000);
  console.log(`CPU in 5 idle seconds: ${(cpuMs() - before).toFixed(1)} ms`);
  const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8')) ?? [];
  console.log(`Most memory: ${(Number(kilobytes) / 1024).toFixed(0)} MB`);
} finally {
  server.kill();
  rmSync(dir, { recursive: true });
}
