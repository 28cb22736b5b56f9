import type { Locator, Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { recordsOf } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { forgeHub } from './forge-hub.ts';
import { main, textOf, visit } from './pages.ts';

const NAMES = Array.from({ length: 12 }, (_, index) => `case_${String.fromCharCode(97 + index)}`);
const RUN = 'https://ci.example/acme/shop/actions/runs/910';
const COMMIT = 'abcdef1'.padEnd(40, '0');

let world: Awaited<ReturnType<typeof forgeHub>>;
let viewer: string;
let red: any, billing: any, branch: any;
const open = (path: string) =>
  visit(world.hub, path, { token: viewer, viewport: { width: 1280, height: 720 } });

beforeAll(async () => {
  world = await forgeHub();
  const { hub, upload, openPull } = world;
  viewer = await tokenFor(hub, 'viewer', 'viewer', '*');
  [red, billing, branch] = await Promise.all([
    upload(openPull('shop'), Object.fromEntries(NAMES.map((name) => [name, 'failed']))),
    upload(openPull('billing')),
    upload({ job: 'shop/feature%2Fsearch', build: '7', commit: COMMIT, url: RUN }),
  ]);
});

const commentUrl = (): string => recordsOf(red, 'delivery')[0].url;
const pullUrl = () => commentUrl().replace(/#.*/, '');

/** Types into whatever has the focus. */
async function expectFound(page: Page, query: string, traces: any[]) {
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(query);
  await page.keyboard.press('Enter');
  await main(page).toContain(`Traces of ${query}\n`);
  if (traces.length === 0) await main(page).toContain('No trace matches');
  else
    await textOf(page.getByRole('table').getByRole('link')).toBe(traces.map(({ title }) => title).join('\n'));
}

async function searching(path = '/traces') {
  const page = await open(path);
  await page.getByRole('searchbox').focus();
  return page;
}

test('a trace is found as people name it, and by the addresses that they paste', async () => {
  const page = await searching();
  for (const [query, trace] of [
    ['acme/shop#1', red],
    ['billing#1', billing],
    [commentUrl(), red],
    [`${pullUrl()}/files`, red],
    ['shop/feature/search#7', branch],
    ['shop/feature/search', branch],
    [`${RUN}/job/4`, branch],
    ['https://jenkins.example/job/shop/job/feature%252Fsearch/7/console', branch],
    [`https://forge.example/acme/shop/commit/${COMMIT}`, branch],
  ])
    await expectFound(page, query, [trace]);
});

test("another repository's pull request, another build and a commit that only begins alike match nothing", async () => {
  const page = await searching();
  for (const query of [
    pullUrl().replace('acme/shop', 'acme/docs'),
    pullUrl().replace('acme/shop', 'rival/shop'),
    'https://elsewhere.example/acme/shop/pull/1',
    'rival/shop#1',
    `${RUN}1`,
    COMMIT.replace(/0$/, '1'),
  ]) {
    await expectFound(page, query, []);
    expect(await world.hub.api('GET', `/chain?${new URLSearchParams({ q: query })}`)).toMatchObject({
      status: 404,
    });
  }
  expect((await world.hub.api('GET', '/chain?q=acme/billing%231')).start).toEqual([billing.trace_id]);
});

test('a search keeps the project and the focus, and its box follows the address', async () => {
  const page = await searching('/?project=billing');
  await expectFound(page, '#1', [billing]);
  await expectFound(page, 'acme/shop#1', []);
  await page.getByRole('link', { name: 'Search all projects' }).click();
  await main(page).toContain(red.title);
  await page.getByRole('link', { name: 'Overview' }).click();
  await expect.poll(() => page.getByRole('searchbox').inputValue()).toBe('');
});

test('"Build" leads to the build or is no link, and the pull request has its own', async () => {
  const page = await open(`/traces/${red.trace_id}`);
  const link = (name: string) => page.getByRole('main').getByRole('link', { name, exact: true });
  expect(await link('Pull request').getAttribute('href')).toBe(pullUrl());
  expect(await link('Build').count()).toBe(0);
  await page.goto(`/traces/${branch.trace_id}`);
  expect(await link('Build').getAttribute('href')).toBe(RUN);
});

test('of twelve failed tests, all are named', async () => {
  const page = await open(`/traces/${red.trace_id}`);
  await textOf(page.getByRole('region', { name: 'Failed tests' }).getByRole('link')).toBe(NAMES.join('\n'));
});

/** Whether nothing clips it, and it needs no scrolling. */
const isInView = (locator: Locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) =>
        new (globalThis as any).IntersectionObserver(([seen]: any) =>
          resolve(seen.intersectionRatio > 0.99),
        ).observe(element),
      ),
  );

test('in a chain of seven the current trace is in view, and a Watchdog does not displace the alert', async () => {
  const commits = [...'123456'].map((digit) => digit.repeat(40));
  const builds = [];
  for (const [build, commit] of commits.entries())
    builds.push(await world.upload({ job: 'shop/long', build: String(build + 1), pr: '9', commit }));
  const alert = await world.fire('SlowCheckout', { suspects: [{ commit: commits[5], reasons: [] }] });
  await world.fire('Watchdog');

  const page = await open('/');
  const current = page.locator('.chain [aria-current="true"]');
  for (const [path, { title }] of [
    ['/', alert],
    [`/traces/${alert.trace_id}/chain`, alert],
    [`/traces/${builds[4].trace_id}/chain`, builds[4]],
  ]) {
    await page.goto(path);
    await textOf(current).toContain(title);
    await expect.poll(() => page.locator('.chain a').count()).toBe(7);
    expect(await page.locator('.chain').evaluate((chain) => chain.scrollWidth)).toBeGreaterThan(1280);
    await expect.poll(() => isInView(current), { message: path }).toBe(true);
  }
});
