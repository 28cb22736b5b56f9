import { join } from 'node:path';
import { build, type Rolldown } from 'vite';
import { EXTENSION } from './places.ts';

function bundleOne(entry: string, outDir: string, output: Rolldown.OutputOptions) {
  return build({
    configFile: false,
    root: EXTENSION,
    logLevel: 'warn',
    ssr: { noExternal: true },
    build: {
      ssr: entry,
      outDir,
      emptyOutDir: false,
      target: 'node22',
      license: entry !== 'panel/page.ts' && { fileName: 'licenses.md' },
      rolldownOptions: { external: ['vscode', /^@ast-grep\//], output },
    },
  });
}

/** The extension, its panel's script, and the server with all but its native modules. */
export async function bundle(stage: string): Promise<void> {
  await bundleOne('extension.ts', stage, { format: 'cjs', entryFileNames: 'extension.cjs' });
  await bundleOne('panel/page.ts', stage, { format: 'iife', entryFileNames: 'page.js' });
  const server = { format: 'es', entryFileNames: 'server.mjs', chunkFileNames: '[name]-[hash].mjs' } as const;
  await bundleOne('server.ts', join(stage, 'server'), server);
}
