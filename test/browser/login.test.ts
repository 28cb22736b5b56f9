import { beforeAll, expect, test } from 'vitest';
import { TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';
import { hubWithOidc } from '../support/oidc.ts';
import { button, lookAgain, main, textOf, visit } from './pages.ts';

let hub: TestHub;
let provider: { person: string };
beforeAll(async () => {
  ({ hub, provider } = await hubWithOidc());
});

test("a first start's link opens the console once, on how to send a first webhook", async () => {
  const link = hub.output.match(/http\S+#\w+/)?.[0] ?? '';
  const page = await visit(hub, link);
  await main(page).toContain('Send your first webhook');
  expect(page.url()).toBe(`${hub.url}/`);
  await textOf((await visit(hub, link)).getByRole('alert')).toContain('link was used');
});

test('a token logs in by keyboard and leads on to the page that was asked for, until logging out', async () => {
  const page = await visit(hub, '/dead-letters');
  const enter = async (token: string) => {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  };
  await enter('wrong');
  await textOf(page.getByRole('alert')).toContain('token is unknown');
  await enter(await tokenFor(hub, 'vera', 'viewer', '*'));
  await main(page).toContain('No dead letters');
  await expect.poll(() => page.evaluate('document.cookie + JSON.stringify(localStorage)')).toBe('{}');

  await button(page, 'Log out').click();
  await page.waitForURL('/login');
  await page.goto('/traces');
  await page.waitForURL('/login');
  await main(page).toContain('Log in');
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('an open page goes to the login page once its token is revoked, and says so', async () => {
  const page = await visit(hub, '/traces', { token: await tokenFor(hub, 'leaver', 'admin', '*') });
  await main(page).toContain('create token leaver');
  await hub.api('DELETE', '/tokens/leaver');
  await textOf(page.getByRole('alert')).toContain('token that you logged in with was revoked');
});

test.each([
  ['dana', 'No flaky tests'],
  ['gus', 'None of your groups has a role'],
])('single sign-on from another site brings %s to "%s"', async (person, text) => {
  provider.person = person;
  const page = await visit(hub, '/flaky-tests', { alsoAllowed: hub.config.access.oidc.issuer });
  await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await page.getByText(text).waitFor();
  await main(page).toContain(text);
});

test('a login link leads to the trace that was asked for, in its own tab and in the first', async () => {
  const token = await tokenFor(hub, 'linked', 'viewer', '*');
  const newest = async () => (await hub.api('GET', '/traces')).traces[0];
  await expect.poll(async () => (await newest())?.title).toContain('create token linked');
  const trace = `/traces/${(await newest()).trace_id}`;
  const first = await visit(hub, trace);
  await expect.poll(() => first.evaluate('localStorage.length')).toBe(1);

  const link = await first.request.post('/auth/link', { headers: { authorization: `Bearer ${token}` } });
  const second = await first.context().newPage();
  await second.goto((await link.json()).url);
  for (const page of [second, first]) {
    await textOf(page.getByRole('heading', { level: 1 })).toContain('create token linked');
    expect(page.url()).toBe(hub.url + trace);
  }
});

test('a single sign-on that is tried again still leads to the page that was asked for', async () => {
  const page = await visit(hub, '/traces?project=shop', { alsoAllowed: hub.config.access.oidc.issuer });
  const signOn = page.getByRole('link', { name: 'Continue with single sign-on' });
  provider.person = 'dana';
  await page.route('**/auth/oidc?*', (route) => route.continue({ url: `${hub.url}/auth/oidc/callback` }), {
    times: 1,
  });
  await signOn.click();
  await textOf(page.getByRole('alert')).toContain('single sign-on failed');
  await signOn.click();
  await expect.poll(() => page.url()).toBe(`${hub.url}/traces?project=shop`);
});

test('an address with two slashes stays at the hub after logging in', async () => {
  const page = await visit(hub, `${hub.url}//elsewhere.example/`);
  await page.getByLabel('Token').fill(hub.token);
  await page.keyboard.press('Enter');
  await main(page).toContain('no page at this address');
  expect(new URL(page.url()).origin).toBe(hub.url);
});

test("a tab follows another tab's login and logout", async () => {
  const page = await visit(hub, '/agents', { token: hub.token });
  const approvals = page.getByRole('link', { name: 'Approvals' });
  await approvals.waitFor();
  await page.request.post('/auth/login', { data: { token: await tokenFor(hub, 'second', 'viewer', '*') } });
  await textOf(approvals).toBe('');
  await expect.poll(() => page.evaluate("performance.getEntriesByType('navigation')[0].type")).toBe('reload');
  await textOf(page.locator('.account')).toContain('second');

  await page.request.post('/auth/logout', { data: {} });
  await lookAgain(page);
  // A request that was under way still had the cookie.
  await textOf(page.getByRole('alert')).toMatch(/were logged out|session has ended/);
});

test('a session that has run out says so, and another hub on the host keeps its own', async () => {
  const other = await TestHub.start({ defaultRoutes: false, access: { sessionLasts: '1s' } });
  const page = await visit(hub, '/dead-letters', { token: hub.token, alsoAllowed: other.url });
  await page.request.post(`${other.url}/auth/login`, {
    data: { token: other.token },
    failOnStatusCode: true,
  });
  await expect.poll(async () => (await page.request.get(`${other.url}/api/me`)).status()).toBe(401);
  await page.goto(other.url);
  await textOf(page.getByRole('alert')).toContain('session has ended');
  await page.goto('/dead-letters');
  await main(page).toContain('No dead letters');
});

test('an unknown address gets a page, and a program still gets JSON', async () => {
  const page = await visit(hub, '/traces/nonsense', { token: hub.token });
  await main(page).toContain('no trace at this address');
  expect((await page.goto('/no/such/page'))?.status()).toBe(404);
  await main(page).toContain('no page at this address');
  expect(await (await page.request.get('/no/such/page')).json()).toHaveProperty('error');
});
