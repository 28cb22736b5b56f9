/** Builds the VS Code extension, for every platform, as `signalbox.vsix` or the file that the argument names. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { VERSION } from '../../schemas/version.ts';
import { bundle } from './bundle.ts';
import { addNativeModules } from './native-modules.ts';
import { EXTENSION, ROOT } from './places.ts';

const output = resolve(process.argv[2] ?? 'signalbox.vsix');
const stage = mkdtempSync(join(tmpdir(), 'signalbox-vsix-'));
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

try {
  // The packager has some 300 dependencies, which no other install of Signalbox should wait for.
  run(
    EXTENSION,
    'npm',
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  );
  await bundle(stage);
  await addNativeModules(join(stage, 'server/node_modules'));

  const { devDependencies: _, ...manifest } = JSON.parse(
    readFileSync(join(EXTENSION, 'package.json'), 'utf8'),
  );
  writeFileSync(
    join(stage, 'package.json'),
    JSON.stringify({ ...manifest, version: VERSION, files: ['**'] }, null, 2),
  );
  for (const file of ['README.md', 'icon.png']) cpSync(join(EXTENSION, file), join(stage, file));
  cpSync(join(ROOT, 'LICENSE'), join(stage, 'LICENSE.txt'));

  const vsce = join(EXTENSION, 'node_modules/@vscode/vsce/vsce');
  run(
    stage,
    process.execPath,
    vsce,
    'package',
    '--no-dependencies',
    '--allow-missing-repository',
    '--out',
    output,
  );
  console.log(`Built ${output}. Install it with: code --install-extension ${output}`);
} finally {
  rmSync(stage, { recursive: true, force: true });
}
