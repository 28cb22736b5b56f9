import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { PATCH, twoProjects } from '../support/two-projects.ts';
import { button, main, textOf, visit } from './pages.ts';

let world: Awaited<ReturnType<typeof twoProjects>>;
let hub: TestHub;
const tokens: Record<string, string> = {};
const as = (role: string, path: string, options = {}) =>
  visit(hub, path, { token: tokens[role], ...options });

beforeAll(async () => {
  world = await twoProjects();
  hub = world.hub;
  for (const role of ['viewer', 'developer', 'auditor'])
    tokens[role] = await tokenFor(hub, role, role, 'shop');
  tokens.admin = hub.token;
});
beforeEach(() => world.reportWith({}));

test('a trace appears in the open list, and is found by its id, pull request, commit or build', async () => {
  const page = await as('viewer', '/traces');
  await main(page).toContain('No traces yet');
  const { trace_id, title } = await world.build(
    { job: 'shop/PR-34', build: '56', commit: 'abc1234def', pr: '34' },
    'adds',
    'failure',
  );
  await world.fire('Unrelated');
  await main(page).toContain('Unrelated');

  for (const query of [trace_id, '#34', 'abc1234', 'shop/PR-34#56']) {
    await page.getByRole('heading', { level: 1 }).click();
    await page.keyboard.press('/');
    await page.keyboard.type(`${query}\n`);
    await main(page).toContain(`Traces of ${query}`);
    await textOf(page.getByRole('table').getByRole('link')).toBe(title);
  }
  await page.getByRole('link', { name: title }).press('Enter');
  await page.waitForURL(`/traces/${trace_id}`);
  await main(page).toContain('Sealed');
});

test('a filter is part of the link', async () => {
  await world.fire('Filtered');
  const page = await as('viewer', '/traces');
  await page.getByLabel('type').selectOption('Deployment');
  await main(page).toContain('No trace matches');
  await main(await as('viewer', page.url())).toContain('No trace matches');
});

test("an auditor reads a call's input and output, replays the trace, and exports a bundle that verifies", async () => {
  const { trace_id } = await world.fire('Audited', 'shop', { note: 'order 77' });
  const page = await as('auditor', `/traces/${trace_id}`);
  await page.getByText('desk.look', { exact: true }).click();
  await textOf(page.locator('pre')).toMatch(/"note": "order 77"[\s\S]*found order 77/);

  const replay = page.getByRole('region', { name: 'Replay' });
  await button(page, 'Replay').click();
  await textOf(replay).toContain('Identical');
  world.reportWith({ summary: 'A new idea' });
  await button(page, 'Replay').click();
  await textOf(replay.locator('.added')).toContain('A new idea');

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  expect((await hub.cli('audit', 'verify', await download.path(), '--key', 'keys/audit.pub')).status).toBe(0);
  const { steps } = await hub.api('GET', `/traces/${trace_id}/steps`);
  expect(steps.filter(({ summary }: any) => summary === 'auditor: read')).toHaveLength(1);
});

test('a developer sees the exact patch, and only the approved one is pushed', async () => {
  const rejected = await world.fire('Rejected', 'shop', { patch: '+if (isAdmin\u202e) {' });
  const page = await as('developer', '/approvals');
  await textOf(page.locator('.added')).toContain('isAdminU+202E');
  await page.getByLabel('Note').fill('Not like this');
  await button(page, 'Reject').click();
  await main(page).toContain('Rejected by developer');
  expect((await hub.settled(rejected.trace_id)).records).toContainEqual(
    expect.objectContaining({ decision: 'rejected', note: 'Not like this' }),
  );

  const { trace_id } = await world.fire('Approved', 'shop', { patch: PATCH });
  await expect.poll(() => page.locator('.diff').last().textContent()).toBe(PATCH);
  await button(page, 'Approve').last().click();
  await main(page).toContain('Approved by developer');
  expect((await hub.settled(trace_id)).records).toContainEqual(
    expect.objectContaining({ decision: 'approved', user: 'developer' }),
  );
  expect(readFileSync(join(hub.dir, 'pushed'), 'utf8')).toBe(PATCH);
});

test('a dead letter shows its reason, and is delivered when retried', async () => {
  const { trace_id } = await world.deadLetter('Undelivered');
  const page = await as('developer', '/dead-letters');
  const row = page.getByRole('row').filter({ has: page.locator(`[href="/traces/${trace_id}"]`) });
  await textOf(row).toContain('400');
  world.refused.clear();
  await button(row, 'Retry').click();
  await textOf(row).toContain('has succeeded');
  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'replied' });
});

test('a dead letter that can never succeed is dismissed', async () => {
  const { trace_id } = await world.deadLetter('Hopeless');
  const page = await as('developer', '/dead-letters');
  const row = page.getByRole('row').filter({ has: page.locator(`[href="/traces/${trace_id}"]`) });
  await button(row, 'Dismiss').click();
  await textOf(row).toContain('dismissed by developer');
  expect(await hub.settled(trace_id)).toMatchObject({ outcome: 'dismissed' });
});

test('an admin sees what an agent was granted, and pauses and resumes its route', async () => {
  const page = await as('admin', '/agents');
  await textOf(page.getByRole('region', { name: 'mine' })).toContain('desk.push');
  for (const [action, paused] of [
    ['Pause', true],
    ['Resume', false],
  ] as const) {
    await button(page, action).click();
    await expect.poll(async () => (await hub.api('GET', '/routes')).routes).toMatchObject([{ paused }]);
  }
});

test('hostile text stays text wherever it is shown', async () => {
  const text = '"><img src=/nowhere onerror=alert(1)><script>alert(2)</script>';
  world.reportWith({
    summary: text,
    verdict: text,
    findings: [{ message: text, file: text }],
    evidence: [
      {
        title: text,
        text,
        url: 'javascript:alert(3)',
        items: [text],
        code: text,
        table: { columns: [text], rows: [[text]] },
      },
    ],
    suggestions: [{ type: 'diff_patch', title: text, content: `+${text}` }],
  });
  const { trace_id } = await world.fire(text, 'shop', { note: text });
  await world.fire('Hostile', 'shop', { patch: `+${text}` });
  await world.build(
    { job: 'shop/main', build: '1' },
    text.replace(/[<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`),
    'flakyFailure',
  );

  for (const path of [
    '/',
    '/traces',
    `/traces/${trace_id}`,
    '/approvals',
    '/flaky-tests',
    `/traces?${new URLSearchParams({ q: text })}`,
  ]) {
    const page = await as('admin', path);
    await main(page).toContain(text);
    for (const step of await page.locator('summary').all()) {
      await step.click();
      await step.locator('..').locator('pre').first().waitFor();
    }
    expect(await page.locator('main :is(img, script, [href^="javascript"])').count(), path).toBe(0);
    await page.close();
  }
});

test('a developer asks for a fix from a failed build, and is taken to its trace', async () => {
  const { trace_id } = await world.build(
    { job: 'shop/main', build: '7', commit: 'abc1234def' },
    'adds',
    'failure',
  );
  const page = await as('developer', `/traces/${trace_id}`);
  await button(page, 'Try a fix').click();
  await main(page).toContain('asked for by developer');
  expect(page.url()).not.toContain(trace_id);
});

describe('with work of every kind in two projects', () => {
  let own: string;
  let foreign: string;
  let failedBuild: string;
  beforeAll(async () => {
    world.reportWith({});
    own = (await world.deadLetter('OwnLetter')).trace_id;
    foreign = (await world.deadLetter('BankLetter', 'bank')).trace_id;
    failedBuild = (
      await world.build({ job: 'shop/main', build: '2', commit: 'abc1234def' }, 'adds', 'failure')
    ).trace_id;
    await world.fire('Waits', 'shop', { patch: PATCH });
  });

  const MARKS = ['Right', 'Wrong', 'Unmark'];
  test.each([
    ['viewer', []],
    ['developer', ['Retry', 'Dismiss', ...MARKS, 'Try a fix', 'Approve']],
    ['auditor', ['Replay', 'Export']],
    ['admin', ['Retry', 'Dismiss', 'Replay', 'Export', ...MARKS, 'Try a fix', 'Approve', 'Pause']],
  ])('the role %s is offered %j, and no more', async (role, expected) => {
    const page = await as(role, '/');
    const offered = new Set<string>();
    for (const [path, loaded] of [
      [`/traces/${own}`, /Seen: OwnLetter.*Was it right/s],
      [`/traces/${failedBuild}`, /Steps/],
      ['/approvals', /asks to call|needs the role/],
      ['/agents', /Running/],
    ] as const) {
      await page.goto(path);
      await main(page).toMatch(loaded);
      for (const label of await page.getByRole('main').getByRole('button').allInnerTexts())
        offered.add(label.trim());
    }
    offered.delete('Reject');
    expect([...offered]).toEqual(expected);

    await page.goto(`/traces/${own}`);
    await page.locator('summary').first().click();
    await main(page).toContain(expected.includes('Export') ? '"groupKey"' : 'Payloads need the role');
    await page.goto(`/traces/${foreign}`);
    await main(page).toMatch(role === 'admin' ? /BankLetter/ : /is no trace/);
  });

  test('no page is wider than a phone', async () => {
    const page = await as('admin', '/', { viewport: { width: 360, height: 740 } });
    for (const path of [
      '/',
      '/traces',
      `/traces/${own}`,
      `/traces/${failedBuild}/chain`,
      '/approvals',
      '/dead-letters',
      '/agents',
      '/flaky-tests',
    ]) {
      await page.goto(path);
      await page.locator('main .card:not(.loading)').first().waitFor();
      expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(360);
    }
  });

  test("the theme is the system's until one is chosen, and the choice is kept", async () => {
    const page = await as('viewer', '/', { colorScheme: 'dark' });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(15, 19, 25)');
    await page.getByRole('button', { name: 'Switch to light' }).click();
    await page.reload();
    await expect.poll(background).toBe('rgb(246, 246, 243)');
  });
});
