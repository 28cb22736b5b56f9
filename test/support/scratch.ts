import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, onTestFailed, onTestFinished, TestRunner } from 'vitest';

const fileEndings: (() => unknown)[] = [];
afterAll(async () => {
  for (const end of fileEndings.splice(0).reverse()) await end();
});

/** Runs at the end of the current test or, when called from `beforeAll`, of the file. Latest first. */
export function cleanUp(end: () => unknown) {
  if (TestRunner.getCurrentTest()) onTestFinished(async () => void (await end()), 60_000);
  else fileEndings.push(end);
}

/** Adds what a program printed to the current test's failure, since a rare one may not come again. */
export function explainFailure(title: string, printed: () => string) {
  if (!TestRunner.getCurrentTest()) return;
  onTestFailed(({ task }) => {
    const [error] = task.result?.errors ?? [];
    if (error) error.message += `\n\n${title}:\n${printed().slice(-1500)}`;
  });
}

export function scratchDir(files: Record<string, string | Buffer> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  // A killed server's git may still write here. Unlike `rmSync`, this lists the files anew for each retry.
  cleanUp(() => rm(dir, { recursive: true, force: true, maxRetries: 10 }));
  writeFiles(dir, files);
  return dir;
}

export function writeFiles(dir: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
}

/** Above the last port that `fetch` and browsers refuse, and below those that the system hands out unasked. */
const FIRST_PORT = 11_000;
const [WORKERS, PORTS_EACH] = [4, 5000];
const firstOfWorker = FIRST_PORT + (Number(process.env.VITEST_POOL_ID) % WORKERS) * PORTS_EACH;
let lastOffset = Math.floor(Math.random() * PORTS_EACH);

/** For programs that cannot pick one themselves. It stays free until they start, since no other test is given it. */
export async function freePort(): Promise<number> {
  const port = firstOfWorker + (++lastOffset % PORTS_EACH);
  const server = createServer();
  const isFree = await new Promise((resolve) =>
    server
      .once('error', () => resolve(false))
      .listen(port, '127.0.0.1', () => server.close(() => resolve(true))),
  );
  return isFree ? port : freePort();
}
