import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { writeFiles } from '../support/scratch.ts';
import { freshTextOf, main, textOf, visit } from './pages.ts';

let hub: TestHub;
beforeAll(async () => {
  hub = await TestHub.start(
    {
      connections: { alerts: { type: 'prometheus', webhookSecret: SECRET } },
      projects: { shop: { alertLabels: { team: 'shop' } }, bank: { alertLabels: { team: 'bank' } } },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ id: 'main', on: 'deployment', agent: 'mine' }],
    },
    { 'mine.mjs': 'throw new Error("a typo in line 1");' },
  );
});

const open = (path: string, options = {}) => visit(hub, path, { token: hub.token, ...options });
const fire = (name: string) => hub.send('alerts', alert(name, { labels: { team: 'shop' } }));

/** Gives a check that a change shows within 12 seconds by the page's own clock, however slow the machine is. */
async function withClockStopped(page: Page, loaded: string) {
  await page.clock.install();
  await page.reload();
  await main(page).toContain(loaded);
  await page.clock.pauseAt(Date.now() + 3_600_000);
  return async (change: () => Promise<unknown>, text: RegExp) => {
    await change();
    await page.clock.runFor(3000);
    let looks = 0;
    const tick = () => page.clock.runFor(looks++ < 80 ? 100 : 1);
    await expect.poll(() => tick().then(() => page.getByRole('main').innerText())).toMatch(text);
  };
}

test('an agent that crashes on load is down with its reason, until it is mended', async () => {
  const page = await open('/');
  const notice = page.getByRole('region', { name: 'Needs a person' }).getByRole('link');
  await textOf(notice).toMatch(/^mine is down: .*a typo in line 1$/);
  await notice.click();
  await textOf(page.getByRole('row').last()).toContain('Agent down');
  await textOf(page.getByRole('region', { name: 'mine' })).toMatch(/Down[\s\S]*a typo in line 1/);
  await textOf(page.getByRole('region', { name: 'triage' })).toContain('Starts when wanted');

  writeFiles(hub.dir, { 'mine.mjs': kitAgent("return { title: 'Seen' };", { handles: ['deployment'] }) });
  await freshTextOf(page).not.toMatch(/Down|Agent down|typo/);
});

test('a project with no events says so, and does not ask for a first webhook', async () => {
  await fire('First');
  await main(await open('/?project=bank')).toContain('No events in bank');
});

test("the chart's days begin at the reader's midnight", async () => {
  const page = await open('/?period=30d', { timezoneId: 'Asia/Kathmandu', locale: 'en-GB' });
  expect(await page.locator('.bars > [title*="Recorded: 1"]').getAttribute('title')).toContain(' 00:00:00 ');
});

test('the figures are as fresh as the rows beside them', async () => {
  const page = await open('/');
  const soon = await withClockStopped(page, 'First');
  await soon(() => fire('Second'), /Events\s+2\s[\s\S]*Second/);
});

test("what people did is as fresh, and each visit to a trace's payloads is among it", async () => {
  const { trace_id } = await fire('Watched');
  const auditor = await tokenFor(hub, 'aud', 'auditor', '*');
  const page = await open(`/traces/${trace_id}`, { token: auditor });
  const readings = async () =>
    (await hub.api('GET', `/traces/${trace_id}/steps`)).steps.filter(
      ({ summary }: any) => summary === 'aud: read',
    );
  for (const visits of [1, 2]) {
    await page.locator('summary').first().click();
    await main(page).toContain('"groupKey"');
    expect(await readings()).toHaveLength(visits);
    await page.getByRole('link', { name: 'Chain', exact: true }).click();
    await page.locator('.waterfall').waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'Report and steps' }).click();
  }

  const soon = await withClockStopped(page, 'Sealed');
  await soon(() => hub.api('POST', `/traces/${trace_id}/export`, {}, auditor), /aud: export/);
});

test('exactly one page of traces has no older ones, and a page past the end says so', async () => {
  const list = async () => (await hub.api('GET', '/traces?project=shop&limit=100')).traces;
  const { length } = await list();
  await Promise.all(Array.from({ length: 50 - length }, (_, each) => fire(`Filler${each}`)));
  const page = await open('/traces?project=shop');
  await expect.poll(() => page.getByRole('row').count()).toBe(51);
  expect(await page.getByRole('link', { name: 'Older' }).count()).toBe(0);

  await fire('OneMore');
  await page.reload();
  await page.getByRole('link', { name: 'Older' }).click();
  await textOf(page.getByRole('table').getByRole('link')).toBe('First firing');
  await page.goto(`/traces?project=shop&before=${(await list()).at(-1).cursor}`);
  await main(page).toContain('No older traces');
});

test('the list does not call itself live while the hub is down', async () => {
  const page = await open('/traces', { mayLoseHub: true });
  await main(page).toMatch(/Live, newest first[\s\S]*OneMore/);
  await hub.stop();
  await freshTextOf(page).toMatch(/Not live[\s\S]*OneMore/);
});
