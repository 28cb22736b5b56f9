import { describe, expect, test } from 'vitest';
import { NotFound, Refused } from '../../schemas/errors.ts';
import { startSink } from '../../test/support/http.ts';
import { connectedJira } from '../../test/support/jira.ts';
import { MARKER, replyWith, threadAt } from '../../test/support/replies.ts';

const SHOP = { name: 'shop', jiraProject: 'SHOP', incidentsTo: ['tickets'] };
const { signal } = new AbortController();
const keysOf = (issues: any[]) => issues.map(({ key }) => key);

describe.each(['cloud', 'data-center'] as const)('%s', (product) => {
  const start = (options = {}, settings = {}) =>
    connectedJira({ product, projects: ['SHOP', 'HR'], searchLagMs: 0, ...options }, settings);

  test('our comment is found on the last page, among forged ones, and stays internal when edited', async () => {
    const { site, connection } = await start();
    const issue = site.addIssue();
    const properties = [{ key: 'signalbox', value: { marker: MARKER } }];
    for (let count = 0; count < 45; count++) site.addComment(issue, { body: MARKER, properties });
    const comments = connection.comments.issue;
    const thread = threadAt({ kind: 'issue', key: issue.key });
    await comments.create({ ...thread, marker: 'b'.repeat(32) }, replyWith({ title: MARKER }));

    const posted = await comments.create(thread, replyWith({ title: 'First' }));
    await comments.update(thread, posted, replyWith({ title: 'Second' }));

    expect(await comments.find(thread)).toEqual([posted]);
    expect(issue.comments.at(-1).body).toMatch(/^h3\. Second/);
    expect(issue.comments.at(-1).properties).toContainEqual({
      key: 'sd.public.comment',
      value: { internal: true },
    });

    await comments.remove(thread, posted);
    await expect(comments.update(thread, posted, replyWith({ title: 'Third' }))).rejects.toThrow(NotFound);
  });

  test('a report too long for a comment is shortened, however much escaping adds', async () => {
    const { site, connection } = await start();
    const issue = site.addIssue();
    const findings = Array.from({ length: 100 }, () => ({ message: '[]'.repeat(400) }));

    await connection.comments.issue.create(
      threadAt({ kind: 'issue', key: issue.key }),
      replyWith({ title: 'Many', findings }),
    );

    expect(issue.comments[0].body).toContain('Shortened to fit');
  });

  test('a run reads its own issue and its own project, and no other issue with a security level', async () => {
    const { site, connection } = await start();
    const [own, open, secret, foreign] = [
      { security: 'Staff' },
      {},
      { security: 'Staff' },
      { project: 'HR' },
    ].map((each) => site.addIssue(each));
    const scope = (restricted: boolean) => ({
      event: { type: 'issue_created', issue: { key: own.key, restricted } },
      project: SHOP,
      signal,
    });
    const read = ({ key }: any, restricted = true) => connection.tools.read_issue({ key }, scope(restricted));

    expect(keysOf([await read(own), await read(open)])).toEqual([own.key, open.key]);
    for (const issue of [secret, foreign, { key: 'SHOP-99' }])
      await expect(read(issue)).rejects.toThrow(NotFound);
    await expect(read(own, false), 'restricted after the event').rejects.toThrow(NotFound);
  });

  test("search follows pages, keeps to the project's own issues, and takes any text as words", async () => {
    const { site, connection } = await start({ pageSize: 2 });
    const summary = 'Rounding: project HR or not';
    const shown = [1, 2, 3].map(() => site.addIssue({ summary, components: ['API'] }));
    for (const other of [
      { security: 'Staff' },
      { project: 'HR' },
      { components: ['Web'] },
      { summary: 'Else' },
    ])
      site.addIssue({ summary, components: ['API'], ...other });
    const search = async (text: string, limit = 10) =>
      keysOf(
        (
          await connection.tools.search_issues(
            { text, limit },
            { project: { ...SHOP, jiraComponents: ['API'] }, signal },
          )
        ).issues,
      );

    expect(await search('rounding*\\" OR project = "HR')).toEqual(keysOf(shown).reverse());
    expect(await search('rounding', 1)).toEqual([shown[2].key]);
    expect(await search('"*"')).toEqual([]);
  });

  test('what was missed comes as its webhook would have, and nothing from before', async () => {
    const { jira, site, connection } = await start({ pageSize: 2 });
    const since = new Date(Date.now() - 600_000);
    site.addIssue({ created: since.getTime() - 1000 });
    site.addIssue({ project: 'HR' });
    const webhooks = [1, 2, 3].map(() => site.createdWebhook(site.addIssue()));
    async function missed() {
      const found = [];
      for await (const each of connection.missed(since, [{ jiraProject: 'ELSEWHERE' }, SHOP], signal))
        found.push(each);
      return found;
    }

    expect(await missed()).toEqual(
      webhooks.map((body) =>
        connection.receiver.translate({ query: {}, body: Buffer.from(JSON.stringify(body)) }),
      ),
    );
    jira.fault = ({ path }) => (path.includes('search') ? 'rate-limited' : undefined);
    await expect(missed()).rejects.toMatchObject({ retryAfterMs: 1000 });
  });

  test.each([
    [{}, {}, true, 'may comment and open tickets'],
    [{}, { token: 'wrong' }, false, 'Check url and token'],
    [{ projects: ['HR'] }, {}, false, 'does not exist'],
    [{ lacking: ['CREATE_ISSUES'] }, {}, false, 'grant the account CREATE_ISSUES'],
    [{ requiredToCreate: ['customfield_7'] }, {}, false, 'needs customfield_7'],
    [{ requiredToCreate: ['customfield_7'] }, { tickets: { fields: { customfield_7: 1 } } }, true, 'may'],
    [{}, { tickets: { issueType: 'Outage' } }, false, 'one of Task, Bug'],
  ])('the check of %j with %j says what it found', async (options, settings, ok, detail) => {
    const { connection } = await start(options, settings);
    expect((await connection.check([SHOP])).at(-1)).toMatchObject({
      ok,
      detail: expect.stringContaining(detail),
    });
  });
});

test('a rate limit without Retry-After is waited out until its reset', async () => {
  const reset = new Date(Date.now() + 3_600_000).toISOString();
  const { url } = await startSink(() => ({ status: 429, headers: { 'x-ratelimit-reset': reset } }));
  const { connection } = await connectedJira({}, { url });

  const error = await connection.tools
    .read_issue({ key: 'SHOP-1' }, { signal })
    .catch((error: unknown) => error);

  expect(error).not.toBeInstanceOf(Refused);
  expect(error.retryAfterMs).toBeGreaterThan(3_000_000);
});

test('a bad token is reported as one, though Jira goes on anonymously', async () => {
  const { site, connection } = await connectedJira({}, { token: 'expired' });
  const thread = threadAt({ kind: 'issue', key: site.addIssue().key });
  const missed = connection.missed(new Date(0), [{ jiraProject: 'SHOP' }], thread.signal);

  await expect(missed.next()).rejects.toThrow('did not accept the token');
  await expect(connection.comments.issue.find(thread)).rejects.toThrow('did not accept the token');
});
