import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import type { TestHub } from '../support/hub.ts';
import { twoProjects } from '../support/two-projects.ts';
import { button, freshTextOf, main, textOf, visit } from './pages.ts';

let world: Awaited<ReturnType<typeof twoProjects>>;
let hub: TestHub;
beforeAll(async () => {
  world = await twoProjects();
  hub = world.hub;
});

const open = (path: string, options = {}) => visit(hub, path, { token: hub.token, ...options });
const rowOf = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });
const mainRoute = (action: string) => hub.api('POST', `/routes/main/${action}`, {});

describe('dead letters', () => {
  test('a retry that fails again says so, and puts it first for the next visit', async () => {
    await world.deadLetter('Stubborn');
    await world.deadLetter('Younger');
    const page = await open('/dead-letters');
    const titles = () => textOf(page.getByRole('table').getByRole('link'));
    await titles().toMatch(/^Younger.*\nStubborn/);
    await button(rowOf(page, 'Stubborn'), 'Retry').click();
    await freshTextOf(page, rowOf(page, 'Stubborn')).toContain('Given up again after 1 retry');
    await titles().toMatch(/^Younger.*\nStubborn/);
    await page.reload();
    await titles().toMatch(/^Stubborn.*\nYounger/);
    await rowOf(page, 'Stubborn').getByRole('link').click();
    await main(page).toContain('was given up again after 1 retry');
  });

  test('a retry on a paused route says that it waits, and then that it succeeded', async () => {
    await world.deadLetter('Patient');
    world.refused.delete('Patient');
    await mainRoute('pause');
    const page = await open('/dead-letters');
    await button(rowOf(page, 'Patient'), 'Retry').click();
    await textOf(rowOf(page, 'Patient')).toContain('waits, because its route is paused');
    await mainRoute('resume');
    await freshTextOf(page, rowOf(page, 'Patient')).toContain('has succeeded');
  });

  test('no row moves when others come and go, and a refusal has room', async () => {
    await world.deadLetter('Below');
    const { trace_id } = await world.deadLetter('Above');
    const page = await open('/dead-letters');
    await textOf(page.getByRole('table').getByRole('link')).toMatch(/^Above.*\nBelow/);
    const place = () => button(rowOf(page, 'Below'), 'Dismiss').boundingBox();
    const before = await place();
    await page.route('**/retry', async (route) => {
      await hub.api('POST', '/dead-letters/dismiss', { trace_id, note: 'hopeless' });
      await world.deadLetter('Newcomer');
      await route.continue();
    });
    await button(rowOf(page, 'Above'), 'Retry').click();
    await textOf(rowOf(page, 'Above')).toMatch(/dismissed by .*: hopeless/);
    await textOf(page.getByRole('alert')).toContain('has no dead letter');
    expect((await page.getByRole('alert').boundingBox())?.width).toBeGreaterThan(400);
    expect(await place()).toEqual(before);

    await button(page, 'Close').click();
    await button(page, 'Show 1 more').click();
    await textOf(page.getByRole('table').getByRole('link')).toMatch(/^Newcomer.*\nBelow/);
  });
});

test('a report says why its reply is not posted', async () => {
  const { respond } = world.sink;
  world.sink.respond = () => ({ status: 503, headers: { 'retry-after': '600' } });
  const { trace_id } = await hub.post('alerts', alert('Unheard', { labels: { team: 'shop' } }));
  const page = await open(`/traces/${trace_id}`);
  const report = page.getByRole('article', { name: 'Report by mine' });
  await freshTextOf(page, report).toMatch(/Not posted[\s\S]*is failing \(next try at .*503/);
  world.sink.respond = respond;
  await mainRoute('pause');
  await freshTextOf(page, report).toContain('its route is paused');
  await mainRoute('purge');
  await mainRoute('resume');
  await freshTextOf(page, report).toContain('was skipped: purged by');
});

describe('a double click', () => {
  /** The second half comes once the first has had its effect, as it does with a hub that is quick. */
  async function doubleClick(page: Page, name: string, between: () => Promise<unknown>) {
    const posts: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
    await button(page, name).click();
    await between();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.evaluate("fetch('/healthz').then(() => {})");
    return posts;
  }

  test('pauses, and does not resume', async () => {
    const page = await open('/agents');
    expect(await doubleClick(page, 'Pause', () => button(page, 'Resume').waitFor())).toHaveLength(1);
    await mainRoute('resume');
  });

  test('replays once', async () => {
    const page = await open(`/traces/${(await world.fire('Replayed')).trace_id}`);
    expect(await doubleClick(page, 'Replay', () => main(page).toContain('Identical'))).toHaveLength(1);
  });
});

test('a requested fix is shown like any run, and can be paused', async () => {
  const { trace_id } = await world.build(
    { job: 'shop/main', build: '1', commit: 'abc1234' },
    'adds',
    'failure',
  );
  await hub.api('POST', '/routes/fix/pause', {});
  const asked = await hub.api('POST', `/traces/${trace_id}/fix`, {});
  const page = await open(`/traces/${asked.trace_id}`);
  await main(page).toContain('The run of fix waits, because its route is paused');

  await page.getByRole('link', { name: 'Agents' }).click();
  await textOf(rowOf(page, 'fix')).toMatch(/1 run\s+Paused/);
  await freshTextOf(page, page.getByRole('region', { name: 'fix', exact: true })).toContain('1 run to do');
  await button(rowOf(page, 'fix'), 'Resume').click();
  expect((await hub.settled(asked.trace_id)).outcome).not.toBe('pending');
});
