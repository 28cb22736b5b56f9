import type { Locator, Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import type { IncidentWorkings, ProofWorkings } from '../../schemas/workings.ts';
import { tokenFor } from '../support/mcp.ts';
import { forgeHub, type Tests } from './forge-hub.ts';
import { button, main, textOf, visit } from './pages.ts';

const HISTORY = '/test-history?project=shop&class_name=shop.CartTest&name=total';
const [BUILT, CULPRIT, PARENT, BASE] = [...'abcd'].map((digit) => digit.repeat(40));

// The agents' own tests check that they write such workings.
const PROOF: ProofWorkings = {
  searched: 9,
  commits: [
    { commit: BUILT, place: 0, subject: 'Add notes' },
    { commit: CULPRIT, place: 4, subject: 'Tidy the discount' },
    { commit: PARENT, place: 5, subject: 'Rename the cart' },
    { commit: BASE },
  ],
  runs: [
    { commit: BUILT, outcome: 'fail' },
    { commit: BASE, outcome: 'skip', why: 'the dependencies could not be installed' },
    { commit: CULPRIT, outcome: 'fail' },
    { commit: PARENT, outcome: 'pass' },
    { commit: CULPRIT, outcome: 'fail' },
    { commit: CULPRIT, outcome: 'pass', undone: ['src/total.js', 'src/total.js'] },
  ],
};
const INCIDENT: IncidentWorkings = {
  subject: 'Slow on front',
  answer: "stock's CPU is throttled",
  services: [
    { name: 'front', state: 'shifted', signs: ['latency rises from 0.05 to 1.2'] },
    { name: 'stock', caller: 'front', state: 'shifted', signs: ['throttling rises from 0.01 to 0.6'] },
    { name: 'pay', caller: 'front', state: 'not seen', signs: [] },
    { name: 'depot', caller: 'stock', state: 'steady', signs: [] },
  ],
  services_left_out: 3,
  weighed: [
    {
      service: 'stock',
      explanations: [
        { name: 'release', state: 'ruled out', evidence: 'none lately' },
        { name: 'disk', state: 'not seen', evidence: '' },
        { name: 'CPU', state: 'found', evidence: 'throttled in 60% of periods' },
      ],
    },
  ],
};

let world: Awaited<ReturnType<typeof forgeHub>>;
const tokens: Record<string, string> = {};
const builds: any[] = [];
let proved: any, analysed: any;
const as = (who: string, path: string, options = {}) =>
  visit(world.hub, path, { token: tokens[who], ...options });
const follow = (within: Page | Locator, name: string) =>
  within.getByRole('link', { name, exact: true }).click();
const rowsOf = async (within: Page | Locator) =>
  (await within.locator('tbody tr').allInnerTexts()).map((row) => row.replace(/\s+/g, ' ').trim());

beforeAll(async () => {
  world = await forgeHub({ gate: true }, { workers: { builders: {} } });
  const { hub, git, upload, openPull, fire } = world;
  tokens.admin = hub.token;
  for (const role of ['viewer', 'developer']) tokens[role] = await tokenFor(hub, role, role, 'shop');
  tokens.billing = await tokenFor(hub, 'billing', 'admin', 'billing');

  const onMain: Tests[] = [{ total: 'failed' }, { total: 'passed' }, { total: 'retried' }, {}];
  for (const [build, tests] of onMain.entries()) {
    const query = { job: 'shop/main', build: String(build + 1), branch: 'main', commit: git.commits[0] };
    builds.push(await upload(query, { tax: 'passed', ...tests }));
  }
  builds.push(await upload(openPull('shop'), { total: 'failed', tax: 'failed' }));
  const suspects = [{ commit: CULPRIT, reasons: [] }];
  proved = await fire('Proof', { verdict: 'proved', suspects, workings: { proof: PROOF } });
  analysed = await fire('Slow', { workings: { incidents: [INCIDENT] } });
});

test('a flaky test leads to its history, which links each build that ran it', async () => {
  const page = await as('viewer', '/flaky-tests');
  await follow(page, 'total');
  await expect
    .poll(() => rowsOf(page))
    .toEqual([
      expect.stringMatching(/^shop\/PR-1 #1 Failed \w{7} PR #1/),
      expect.stringMatching(/^shop\/main #3 Passed on a retry \w{7} main/),
      expect.stringMatching(/^shop\/main #2 Passed \w{7} main/),
      expect.stringMatching(/^shop\/main #1 A flake: it also passed on this code Failed/),
    ]);
  await main(page).toMatch(/Runs\s+4\s.*Failed\s+2\s+50% of its runs/s);
  const squares = await page.locator('a.square').all();
  expect(await Promise.all(squares.map((square) => square.getAttribute('href')))).toEqual(
    [0, 1, 2, 4].map((index) => `/traces/${builds[index].trace_id}`),
  );
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);

  await page.getByLabel('only').selectOption('failures');
  await expect.poll(() => rowsOf(page)).toHaveLength(3);
  await follow(page, 'shop/main #1');
  await page.waitForURL(`/traces/${builds[0].trace_id}`);
  await page.goto(HISTORY.replace('total', 'unheard_of'));
  await main(page).toContain('No recent build ran this test');
});

test("the gate's decisions say what was excused, and why not", async () => {
  const page = await as('viewer', '/');
  await follow(page, 'Merge gate');
  const row = page.getByRole('row').filter({ hasText: 'shop/PR-1 #1' });
  await textOf(row).toContain('Blocked');
  await row.getByText('2 failed tests, 1 excused').click();
  await textOf(row.getByRole('listitem')).toMatch(/^tax\s.*not excused: .*\ntotal\s.*\sexcused: flaky/s);

  await follow(row, 'shop/PR-1 #1');
  const findings = page.getByRole('article', { name: 'Report by gate' }).getByRole('list').first();
  await textOf(findings).toMatch(/error CartTest.tax /);

  const { decisions, older } = await world.hub.api('GET', '/gate/decisions?limit=4');
  expect(decisions).toHaveLength(4);
  await page.goto(`/gate?before=${older}`);
  await expect.poll(() => rowsOf(page)).toEqual([expect.stringContaining('shop/main #1')]);
  expect(await page.getByRole('link', { name: 'Older' }).count()).toBe(0);
});

test('a developer puts a test in quarantine from its history, and ends that', async () => {
  const page = await as('developer', '/gate/quarantine');
  await main(page).toContain('No test is in quarantine');
  await page.goto(HISTORY);
  await page.getByLabel('Reason').fill('Races with the cache.');
  await page.getByLabel('For how long').selectOption('7d');
  await button(page, 'Quarantine').click();
  await main(page).toContain('In quarantine, expires in 7 d');

  await follow(page, 'Merge gate');
  await follow(page, 'Quarantine');
  const held = page.getByRole('region', { name: 'In quarantine' });
  await textOf(held).toContain('Races with the cache. By developer');
  await follow(held, 'total');
  await button(page, 'End quarantine').click();
  await main(page).toContain('Because developer ended it');
  await page.goBack();
  await textOf(page.getByRole('region', { name: 'Ended' })).toContain('total');
});

test("a proof's runs stand by their commits, with those that were not run between", async () => {
  const page = await as('viewer', `/traces/${proved.trace_id}`);
  await follow(page, 'Proof');
  await expect
    .poll(() => rowsOf(page))
    .toEqual([
      'aaaaaaa Add notes built 1 1 failed',
      '⋮ 3 commits not run',
      'bbbbbbb Tidy the discount culprit 3 5 2 failed',
      'ccccccc Rename the cart 4 1 passed',
      '⋮ 3 commits not run',
      'ddddddd before the suspects The dependencies could not be installed 2 1 said nothing',
      '2 hunks in src/total.js 6 passed',
    ]);
  await page.goto(`/traces/${analysed.trace_id}/proof`);
  await main(page).toContain('No runs to show');
});

test("an incident's services stand under their callers, beside the explanations", async () => {
  const page = await as('viewer', `/traces/${analysed.trace_id}`);
  await follow(page, 'Services and causes');
  const services = page.getByRole('region', { name: 'Services' });
  await textOf(services.locator('li li li')).toMatch(/^depot\s+No clear shift$/);
  await textOf(services).toMatch(/front\s+alerts.*stock\s+weighed.*pay\s+No metrics.*3 further services/s);
  await textOf(page.getByRole('region', { name: 'Explanations for stock' })).toMatch(
    /CPU\s+found\s+throttled in 60%.*release\s+ruled out.*disk\s+not seen/is,
  );
});

test("an admin sees the hub's share, and a pool that has no worker", async () => {
  const page = await as('admin', '/');
  await follow(page, 'Hubs and workers');
  await textOf(page.getByRole('region', { name: 'Hubs' })).toMatch(
    /leads\s+billing\s+shop\s+2 of 2 projects/,
  );
  await textOf(page.getByRole('region', { name: 'Workers of builders' })).toContain('None takes work');
});

test("another project's admin is shown none of it", async () => {
  const page = await as('billing', '/gate');
  await main(page).toContain('No decisions');
  expect(await page.getByRole('link', { name: 'Hubs and workers' }).count()).toBe(0);
  for (const [path, answer] of [
    [HISTORY, /there is no project/i],
    [HISTORY.replace('project=shop', 'project=billing'), /No recent build/],
    ['/machines', /needs access to all/],
  ] as const) {
    await page.goto(path);
    await main(page).toMatch(answer);
  }
});

test('none of these pages is wider than a phone', async () => {
  const page = await as('admin', '/', { viewport: { width: 360, height: 740 } });
  const ofTraces = [`${proved.trace_id}/proof`, `${analysed.trace_id}/causes`, builds[4].trace_id];
  for (const path of [
    HISTORY,
    '/gate',
    '/gate/quarantine',
    '/machines',
    ...ofTraces.map((end) => `/traces/${end}`),
  ]) {
    await page.goto(path);
    await page.locator('main .card:not(.loading)').first().waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(360);
  }
});
