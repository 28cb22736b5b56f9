import { execFile } from 'node:child_process';

const LARGEST_OUTPUT = 2 ** 26;

/** What git prints, or nothing if it fails or is not installed. */
export const git = (folder: string, ...args: string[]): Promise<Buffer | undefined> =>
  new Promise((resolve) => {
    const options = { encoding: 'buffer', maxBuffer: LARGEST_OUTPUT, windowsHide: true } as const;
    execFile('git', ['-C', folder, ...args], options, (error, output) => resolve(error ? undefined : output));
  });

export const gitText = async (folder: string, ...args: string[]): Promise<string | undefined> =>
  (await git(folder, ...args))?.toString().replace(/\n$/, '');
