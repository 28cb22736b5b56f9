import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from './chromium.ts';

let browser: Browser;
const faults: string[] = [];

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

// Whatever a test does, no page may have crashed, broken the policy or asked another host.
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(faults.splice(0)).toEqual([]);
});

type Visit = BrowserContextOptions & { token?: string; alsoAllowed?: string; mayLoseHub?: boolean };

/** A fresh browser at the hub, logged in if it is given a token. */
export async function visit(
  { url }: { url: string },
  path: string,
  { token, alsoAllowed, mayLoseHub, ...options }: Visit = {},
): Promise<Page> {
  const context = await browser.newContext({
    baseURL: url,
    viewport: { width: 1360, height: 900 },
    ...options,
  });
  await context.route(
    ({ origin }) => origin !== url && origin !== alsoAllowed,
    (route) => {
      faults.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  if (token) await context.request.post('/auth/login', { data: { token }, failOnStatusCode: true });

  const page = await context.newPage();
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`a script said ${dialog.message()}`));
  page.on('console', (message) => {
    // An answer such as 401 is logged too, and is no fault.
    const expected = mayLoseHub ? 'Failed to load resource' : 'responded with a status';
    if (message.type() === 'error' && !message.text().includes(expected)) faults.push(message.text());
  });
  await page.goto(path);
  return page;
}

export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n'));
export const main = (page: Page) => textOf(page.getByRole('main'));
export const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });

/** As when its tab comes into view, which spares a test the seconds until the page would ask by itself. */
export const lookAgain = (page: Page) => page.evaluate("dispatchEvent(new Event('visibilitychange'))");

export const freshTextOf = (page: Page, within = page.getByRole('main')) =>
  expect.poll(() => lookAgain(page).then(() => within.innerText()), { interval: 500 });
