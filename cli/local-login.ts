import { existsSync } from 'node:fs';
import { readFile, rename, truncate, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { type Login, NoHub } from '../bus/hub-api.ts';
import { codeOf } from '../schemas/errors.ts';
import { expand } from './config/expand.ts';
import { ConfigSource } from './config/file.ts';

const loginFile = (dataDir: string) => join(dataDir, 'login.json');

/** Coming from loopback proves nothing, so local commands prove that they can read this file. */
export async function writeLocalLogin(dataDir: string, login: Login): Promise<void> {
  const file = loginFile(dataDir);
  const text = JSON.stringify(login);
  try {
    await writeFile(`${file}.new`, text, { mode: 0o600 });
    await rename(`${file}.new`, file);
  } catch (error) {
    if (codeOf(error) !== 'ENOSPC' || !existsSync(file)) throw error;
    // On a full disk, the last hub's login is all the room that there is.
    await writeFile(file, text, { flag: 'r+' });
    await truncate(file, Buffer.byteLength(text));
  }
}

/** Reads no setting but `dataDir`, so it is quick and needs none of the hub's secrets in the environment. */
export async function readLocalLogin(configFile: string): Promise<Login> {
  const source = await ConfigSource.read(configFile);
  const { dataDir = './data' } = source.value as { dataDir?: unknown };
  const { value, problems } = expand(dataDir ?? './data', '');
  if (problems.length > 0)
    throw source.errorFor(problems.map(({ message }) => ({ path: ['dataDir'], message })));

  const file = loginFile(resolve(dirname(configFile), String(value)));
  const text = await readFile(file, 'utf8').catch(() => {
    throw new NoHub(
      `Cannot read ${file}. Start the hub with "signalbox serve", and run this as the same user.`,
    );
  });
  return JSON.parse(text);
}
