import { describe, expect, test } from 'vitest';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import { eventWith, projectOn, SIGNAL } from '../../../test/support/forge.ts';
import { HEAD, STAND_IN_FORGES, TOKEN } from '../../../test/support/stand-in-forges.ts';
import { all } from './rest.ts';

const OTHER = 'f'.repeat(40);

describe.each(STAND_IN_FORGES)('on %s', (_name, start) => {
  async function setUp() {
    const scene = await start();
    const { code, project } = scene;
    const complete = (refs: object) => code.complete(eventWith(refs), project, SIGNAL);
    const propose = (args = {}, scope = {}) =>
      code.tools.open_pull_request(
        { head: 'fix/round', title: 'Round once', body: '', draft: false, ...args },
        { event: eventWith({}), project, signal: SIGNAL, ...scope },
      );
    const translate = (body: unknown) =>
      code.receiver.translate({ headers: {}, query: {}, body: Buffer.from(JSON.stringify(body)) });
    return { ...scene, complete, propose, translate };
  }

  test('a build finds the open pull request of its commit', async () => {
    const { complete, pull } = await setUp();
    expect(await complete({ commit: HEAD.slice(0, 8), branch: 'origin/feat/tax' })).toMatchObject({
      visibility: 'private',
      from_fork: false,
      refs: {
        pull_request: {
          number: 1,
          head_commit: HEAD,
          base_commit: pull.baseCommit,
          target_branch: 'main',
          url: expect.any(String),
        },
      },
    });
    pull.open = false;
    expect((await complete({ commit: HEAD })).refs.pull_request).toBeUndefined();
  });

  test("a build of main does not land in a stranger's pull request that holds its commit", async () => {
    const { complete, repository } = await setUp();
    repository.openPull({ commits: [OTHER], branch: 'main', target: 'release', fromFork: true });
    expect(await complete({ commit: OTHER, branch: 'main' })).toEqual(
      eventWith({ commit: OTHER, branch: 'main' }),
    );
  });

  test('an upload is confirmed only if its commit belongs to its pull request', async () => {
    const { complete, pull } = await setUp();
    const head = async (commit: string, named: object) =>
      (await complete({ commit, pull_request: named })).refs.pull_request.head_commit;
    pull.commits.unshift(...Array.from({ length: 70 }, (_, index) => `${index}a`.padEnd(40, '0')));
    for (const commit of [HEAD, pull.commits[0], pull.commits[69]])
      expect(await head(commit, { number: 1 })).toBe(HEAD);
    expect(await head(OTHER, { number: 1, head_commit: OTHER })).toBeUndefined();
    expect(await head(HEAD, { number: 99, head_commit: HEAD })).toBeUndefined();
  });

  test('an upload with no commit gets the head, and is marked when it comes from a fork', async () => {
    const { complete, pull } = await setUp();
    pull.fromFork = true;
    expect(await complete({ pull_request: { number: 1 } })).toMatchObject({
      from_fork: true,
      refs: { commit: HEAD },
    });
  });

  test('a forge that is down is not taken for a missing pull request', async () => {
    const { complete, forge } = await setUp();
    forge.fault = () => '502-before-storing';
    await expect(complete({ pull_request: { number: 1 } })).rejects.toThrow(Unavailable);
  });

  test("nothing is asked about the forge's own events, or for another forge's project", async () => {
    const { code, forge, project, repository, pull, translate } = await setUp();
    const { event } = translate(forge.events.pullRequest(repository, pull));
    event.source.connection = 'code';
    expect(await code.complete(event, project, SIGNAL)).toBe(event);
    await code.complete(eventWith({ commit: HEAD }), { repo: { ...project.repo, forge: 'other' } }, SIGNAL);
    expect(forge.requests).toEqual([]);
  });

  test('what was missed has the identities of its webhooks, and a lost repository stops nothing', async () => {
    const { code, forge, project, repository, pull, translate } = await setUp();
    const [since, before] = [new Date(Date.now() - 60_000), new Date(Date.now() - 120_000)];
    repository.openPull({ commits: [OTHER], updatedAt: before });
    const deployment = { id: 1, commit: HEAD, environment: 'production', state: 'success', at: new Date() };
    repository.deployments.push(
      deployment,
      { ...deployment, id: 2, state: 'failed' },
      { ...deployment, id: 3, at: before },
    );

    const projects = [projectOn('acme/lost'), project, project];
    const [lost, ...found]: any[] = await all(code.missed(since, projects, SIGNAL));
    const webhooks = [
      forge.events.pullRequest(repository, pull),
      forge.events.deployment(repository, deployment),
    ];
    expect(lost.ignored).toMatch(/acme\/lost/);
    expect(found.map(({ identity }) => identity)).toEqual(webhooks.map((body) => translate(body).identity));
    expect(found[0].event.visibility).toBe('private');
  });

  test('only those who may push are maintainers', async () => {
    const { code, thread } = await setUp();
    const answers = ['dana', 'mallory', 'nobody'].map((user) =>
      code.isMaintainer(user, thread.address, SIGNAL),
    );
    expect(await Promise.all(answers)).toEqual([true, false, false]);
  });

  test("git gets the token only for the forge's own origin", async () => {
    const { reconnect } = await setUp();
    const { cloneAuthorization } = reconnect({ url: 'https://forge.example/api' });
    expect(atob((await cloneAuthorization('https://forge.example/acme/shop.git')).slice(6))).toContain(
      `:${TOKEN}`,
    );
    const others = [
      'http://forge.example/a/b',
      'https://forge.example:8443/a/b',
      'https://forge.example@other.example/a/b',
      'git@forge.example:a/b',
      '../shop.git',
    ];
    for (const url of others) expect(await cloneAuthorization(url)).toBeUndefined();
  });

  test('a pull request is opened once, even when the answer is lost', async () => {
    const { propose, forge, repository } = await setUp();
    repository.openPull({ commits: [OTHER], branch: 'fix/round', fromFork: true });
    forge.fault = ({ method }: any) => (method === 'POST' ? '502-after-storing' : undefined);
    expect(await propose({ draft: true })).toMatchObject({ number: 3 });
    expect(await propose()).toMatchObject({ number: 3, created: false });
    expect(repository.pulls.slice(2)).toMatchObject([{ draft: true, target: 'main' }]);
  });

  test("a pull request's title and description close no issue and mention nobody", async () => {
    const { propose, repository } = await setUp();
    const text = 'Fixes #1 for @dana, `closes #2`, closes https://forge.example/a/b/issues/3\n/merge';
    expect(await propose({ title: text, body: text })).toMatchObject({ created: true });
    const { title, body } = repository.pulls[1];
    expect(`${title}\n${body}`).not.toMatch(/#\d|@\w|issues\/\d|^\//m);
  });

  test("no pull request is opened outside the run's project, or about a restricted issue", async () => {
    const { propose, forge } = await setUp();
    const event = { type: 'issue_created', issue: { key: 'SHOP-1', restricted: true } };
    await expect(propose({}, { project: undefined })).rejects.toThrow(Refused);
    await expect(propose({}, { event })).rejects.toThrow(/security level/);
    expect(forge.requests).toEqual([]);
  });

  test('the checks name what is wrong and how to fix it', async () => {
    const { code, project, reconnect, forge } = await setUp();
    const failed = (fix: RegExp) => ({ ok: false, detail: expect.stringMatching(fix) });
    expect(await code.check([project, projectOn('acme/lost')])).toMatchObject([
      { ok: true },
      { ok: true },
      failed(/repo\.name/),
    ]);
    expect(await reconnect({ token: 'wrong' }).check([project])).toMatchObject([failed(/expired/)]);
    expect(await reconnect({ url: `${forge.url}/elsewhere` }).check([])).toMatchObject([failed(/url/)]);
  });

  test('discovery lists every repository', async () => {
    const { code } = await start(
      Object.fromEntries(Array.from({ length: 49 }, (_, index) => [`acme/r${index}`, {}])),
    );
    expect((await code.discover()).repositories).toHaveLength(50);
  });
});
