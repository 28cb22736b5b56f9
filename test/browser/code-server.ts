import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cleanUp, scratchDir } from '../support/scratch.ts';

const run = promisify(execFile);

const SETTINGS = {
  // Nothing asks an outside host.
  'telemetry.telemetryLevel': 'off',
  'workbench.enableExperiments': false,
  'extensions.autoCheckUpdates': false,
  'json.schemaDownload.enable': false,
  'chat.disableAIFeatures': true,
  // Nothing but the extension opens, types or pops up.
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'security.workspace.trust.startupPrompt': 'never',
  'remote.autoForwardPorts': false,
  'files.autoSave': 'off',
  'editor.quickSuggestions': { other: 'off' },
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  // Only the lines in sight are in the page.
  'editor.scrollBeyondLastLine': false,
};

/** Real VS Code, served on loopback with one extension installed. */
export async function startCodeServer(vsix: string) {
  const program = process.env.CODE_SERVER;
  if (!program) throw new Error('This needs CODE_SERVER, which .ci/install-programs sets.');
  const home = scratchDir({ 'data/User/settings.json': JSON.stringify(SETTINGS) });
  const extensions = join(home, 'extensions');
  const folders = ['--user-data-dir', join(home, 'data'), '--extensions-dir', extensions];
  // It needs the Node.js that lies beside it.
  const env = { HOME: home, PATH: dirname(program) + delimiter + process.env.PATH, EXTENSIONS_GALLERY: '{}' };
  const quiet = ['--disable-telemetry', '--disable-update-check'];
  await run(program, [...folders, ...quiet, '--install-extension', vsix], { env });

  const serving = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-proxy'];
  // In a group of its own, so that its extension hosts end with it.
  const server = spawn(program, [...folders, ...quiet, ...serving], { env, detached: true });
  const closed = once(server, 'close');
  cleanUp(async () => {
    if (server.exitCode === null) process.kill(-Number(server.pid), 'SIGKILL');
    await closed;
  });

  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (chunk) => {
        output += chunk;
        const address = /listening on (http:\S+\/)/.exec(output)?.[1];
        if (address) resolve(address);
      });
    void closed.then(() => reject(new Error(`code-server ended:\n${output}`)));
  });
  const installed = readdirSync(extensions).find((name) => name.startsWith('signalbox.')) ?? '';
  return { url, home, extension: join(extensions, installed) };
}
