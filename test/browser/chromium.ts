import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The Chromium on PATH, kept from making requests of its own. */
export function launchChromium(...args: string[]) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const executablePath = NAMES.flatMap((name) => folders.map((dir) => join(dir, name))).find(existsSync);
  if (!executablePath) throw new Error(`This needs one of ${NAMES.join(', ')} on PATH.`);
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      ...args,
    ],
  });
}
