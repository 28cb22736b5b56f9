import { beforeAll, expect, test } from 'vitest';
import { signalbox } from '../support/cli.ts';
import { CookieJar } from '../support/cookie-jar.ts';
import { TestHub } from '../support/hub.ts';
import { tokenFor } from '../support/mcp.ts';

let hub: TestHub;
beforeAll(async () => {
  hub = await TestHub.start({ defaultRoutes: false });
});

const logIn = (jar: CookieJar, login: object, headers = {}) =>
  jar.post(`${hub.url}/auth/login`, login, headers);
const whoIs = async (jar: CookieJar): Promise<any> => (await jar.fetch(`${hub.url}/api/me`)).json();
const codeIn = (text: string) => text.match(/\/login#(\w+)/)?.[1];

test('the link of a first start logs in one of those who bring it at once', async () => {
  const jars = Array.from({ length: 5 }, () => new CookieJar());
  const answers = await Promise.all(jars.map((jar) => logIn(jar, { code: codeIn(hub.output) })));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401, 401]);
  expect(await Promise.all(jars.map(whoIs))).toContainEqual(
    expect.objectContaining({ role: 'admin', projects: ['*'] }),
  );
});

test("a link has its maker's rights, and its session ends with their token", async () => {
  const env = { SIGNALBOX_URL: hub.url, SIGNALBOX_TOKEN: await tokenFor(hub, 'vera', 'viewer', 'shop') };
  const jar = new CookieJar();
  await logIn(jar, { code: codeIn((await signalbox(['login', '--json'], { env })).json.url) });
  expect(await whoIs(jar)).toMatchObject({ name: 'vera', role: 'viewer', projects: ['shop'] });
  expect((await jar.post(`${hub.url}/auth/link`)).status).toBe(401);
  await hub.api('DELETE', '/tokens/vera');
  expect(await whoIs(jar)).toHaveProperty('error');
});

test('the cookie is kept from scripts and other sites, holds no token, and is worthless after logging out', async () => {
  const jar = new CookieJar();
  const [cookie] = (await logIn(jar, { token: ` ${hub.token}\n` })).headers.getSetCookie();
  expect(cookie).toMatch(/Max-Age=302400; Path=\/; HttpOnly; SameSite=Strict$/);
  expect(cookie).not.toContain(hub.token);

  const headers = { cookie: cookie?.split(';')[0] ?? '' };
  expect((await fetch(`${hub.url}/api/me`, { headers })).status).toBe(200);
  await jar.post(`${hub.url}/auth/logout`);
  expect((await fetch(`${hub.url}/api/me`, { headers })).status).toBe(401);

  const behindHttps = { origin: hub.url.replace('http:', 'https:') };
  expect((await logIn(jar, { token: hub.token }, behindHttps)).headers.get('set-cookie')).toContain('Secure');
});

test.each([{ origin: 'https://elsewhere.example' }, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }])(
  'a request with %j can neither use a session nor open or end one',
  async (headers) => {
    const jar = new CookieJar();
    expect((await logIn(jar, { token: hub.token }, headers)).status).toBe(403);
    await logIn(jar, { token: hub.token });
    const retry = (from: object) => jar.post(`${hub.url}/api/dead-letters/retry`, { trace_id: 'all' }, from);
    expect((await retry(headers)).status).toBe(403);
    expect((await jar.post(`${hub.url}/auth/logout`, {}, headers)).status).toBe(403);
    expect((await retry({ origin: hub.url })).status).toBe(200);
  },
);

test('a session outlasts a restart, which prints no link', async () => {
  const jar = new CookieJar();
  await logIn(jar, { token: hub.token });
  await hub.stop();
  hub.output = '';
  await hub.start();
  expect(codeIn(hub.output)).toBeUndefined();
  expect(await whoIs(jar)).toMatchObject({ role: 'admin' });
});

test('a session expires', async () => {
  const jar = new CookieJar();
  await hub.stop();
  hub.configure({ ...hub.config, access: { sessionLasts: '1s' } });
  await hub.start();
  expect((await logIn(jar, { token: hub.token })).status).toBe(200);
  await expect.poll(() => whoIs(jar)).toEqual({ error: 'your session has ended' });
});
