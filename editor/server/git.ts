import { execFile } from 'node:child_process';
import { decodeLossy } from '../../text/decode.ts';

/** The branches that others are merged into, besides a remote's default. */
export const MAINLINES = ['main', 'master', 'develop'];

const OPTIONS = {
  encoding: 'buffer',
  maxBuffer: 2 ** 26,
  windowsHide: true,
  // It only looks: it takes no lock from the user's own git, and fetches nothing that a partial clone lacks.
  env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1' },
} as const;

/** What git prints, or nothing if it fails or is not installed. */
const git = (folder: string, ...args: string[]): Promise<Buffer | undefined> =>
  new Promise((resolve) => {
    // A folder that was downloaded with its .git could name any program as its monitor.
    execFile('git', ['-C', folder, '-c', 'core.fsmonitor=', ...args], OPTIONS, (error, output) =>
      resolve(error ? undefined : output),
    );
  });

export const gitText = async (folder: string, ...args: string[]): Promise<string | undefined> =>
  (await git(folder, ...args))?.toString().replace(/\n$/, '');

export const gitLines = async (folder: string, ...args: string[]): Promise<string[]> =>
  (await gitText(folder, ...args))?.split('\n').filter(Boolean) ?? [];

export async function fileAt(root: string, commit: string, path: string): Promise<string | undefined> {
  const bytes = await git(root, 'cat-file', 'blob', `${commit}:${path}`);
  return bytes && decodeLossy(bytes);
}

/** Nothing if HEAD is detached. */
export const branchIn = (root: string): Promise<string | undefined> =>
  gitText(root, 'branch', '--show-current').then((name) => name || undefined);
