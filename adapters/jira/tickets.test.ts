import { expect, test } from 'vitest';
import { NotFound, Refused } from '../../schemas/errors.ts';
import { connectedJira } from '../../test/support/jira.ts';
import { MARKER, replyWith, threadAt } from '../../test/support/replies.ts';

const DAY_MS = 86_400_000;
const thread = threadAt({ kind: 'topic', key: 'group' }, { jiraProject: 'SHOP' });
const FIRING = replyWith({ title: 'Latency firing' });
const RESOLVED = replyWith({ title: 'Latency resolved' }, { status: 'resolved' });

async function start(tickets = {}, options = {}) {
  const { site, connection } = await connectedJira({ searchLagMs: 0, ...options }, { tickets });
  return { site, tickets: connection.comments.topic };
}

test('a ticket has the configured type and fields, a one-line summary, and labels without spaces', async () => {
  const { site, tickets } = await start({
    issueType: 'Bug',
    fields: { priority: { name: 'High' }, labels: ['on call'] },
  });
  const event = {
    title: `Disk\nfull ${'x'.repeat(300)}`,
    labels: { alertname: 'Disk full: /var', severity: 'très grave' },
  };

  await tickets.create(
    { ...thread, project: { jiraProject: 'shop', jiraComponents: ['API'] } },
    replyWith({ title: 'Cause' }, event),
  );

  expect(site.issues).toMatchObject([
    {
      type: 'Bug',
      summary: expect.stringMatching(/^Disk full x+…$/),
      description: expect.stringMatching(/^h3\. Cause/),
      labels: ['opened-by-signalbox', `signalbox-${MARKER}`, 'Disk-full-var', 'très-grave', 'on-call'],
      components: ['API'],
      otherFields: { priority: { name: 'High' } },
    },
  ]);
});

test("an event of no project goes to the connection's project, or is refused", async () => {
  const homeless = { ...thread, project: undefined };
  expect(await (await start({ project: 'SHOP' })).tickets.create(homeless, FIRING)).toMatchObject({
    id: 'SHOP-1',
  });
  await expect((await start()).tickets.create(homeless, FIRING)).rejects.toThrow('tickets.project');
});

test("a ticket that Jira rejects is refused for good, with Jira's reason", async () => {
  const { tickets } = await start({ project: 'GONE' });
  const creation = tickets.create({ ...thread, project: undefined }, FIRING);
  await expect(creation).rejects.toThrow(Refused);
  await expect(creation).rejects.toThrow('valid project is required');
});

test.each([{}, { resolveTransition: 'No such step' }])(
  "with %j a resolved incident is marked and stays open, with people's labels",
  async (settings) => {
    const { site, tickets } = await start(settings);
    const posted = await tickets.create(thread, FIRING);
    const [ticket] = site.issues;
    ticket.labels.push('postmortem');

    await tickets.update(thread, posted, RESOLVED);
    expect(ticket).toMatchObject({ status: 'To Do', summary: 'Latency resolved' });
    expect(ticket.labels.slice(2)).toEqual(['postmortem', 'signalbox-resolved']);

    await tickets.update(thread, posted, FIRING);
    expect(ticket.labels.slice(2)).toEqual(['postmortem']);
  },
);

test.each([
  ['long ago', {}, 8 * DAY_MS],
  ['with no way back', { reopenTransition: 'No such step' }, 0],
])(
  'a ticket closed %s gives way to a new one, which is not taken for its double',
  async (_, settings, age) => {
    const { site, tickets } = await start(settings);
    const old = await tickets.create(thread, FIRING);
    Object.assign(site.issues[0], { status: 'Done', closed: Date.now() - age });

    await expect(tickets.update(thread, old, FIRING)).rejects.toThrow(NotFound);
    const fresh = await tickets.create(thread, FIRING);

    expect(await tickets.find(thread)).toEqual([fresh]);
  },
);

test('a deleted ticket gives way to a new one', async () => {
  const { site, tickets } = await start();
  const posted = await tickets.create(thread, FIRING);
  site.issues.pop();
  await expect(tickets.update(thread, posted, FIRING)).rejects.toThrow(NotFound);
});

test.each(['cloud', 'data-center'])(
  'on %s, tickets that search does not show yet are found, before and after the newest that it shows',
  async (product) => {
    const { site, tickets } = await start({}, { product, searchLagMs: DAY_MS });
    for (let count = 0; count < 30; count++) site.addIssue({ indexed: 0 });
    const first = await tickets.create(thread, FIRING);
    site.addIssue({ indexed: 0 });
    for (let count = 0; count < 10; count++) site.addIssue();
    site.issues.splice(-3);
    const second = await tickets.create(thread, FIRING);

    expect(await tickets.find(thread)).toEqual([first, second]);
  },
);

test("a double is closed, and a person's clone is left alone", async () => {
  const { site, tickets } = await start();
  const [first, double] = [await tickets.create(thread, FIRING), await tickets.create(thread, FIRING)];
  site.addIssue({ labels: site.issues[0].labels });

  await tickets.remove(thread, double);

  expect(await tickets.find(thread)).toEqual([first]);
  expect(site.issues[1]).toMatchObject({
    status: 'Done',
    labels: ['opened-by-signalbox', 'signalbox-duplicate'],
  });
});

test('a workflow that wants a resolution gets the one that fits', async () => {
  const { site, tickets } = await start({ resolveTransition: 'Done' }, { requiredToClose: ['resolution'] });

  await tickets.update(thread, await tickets.create(thread, FIRING), RESOLVED);
  await tickets.remove(thread, await tickets.create(thread, FIRING));

  expect(site.issues).toMatchObject([
    { status: 'Done', otherFields: { resolution: { name: 'Done' } } },
    { status: 'Done', otherFields: { resolution: { name: 'Duplicate' } } },
  ]);
});

test('a workflow that refuses to close a ticket fails the reply with its reason, and the ticket is marked', async () => {
  const { site, tickets } = await start({ resolveTransition: 'Done' }, { requiredToClose: ['assignee'] });
  const posted = await tickets.create(thread, FIRING);

  await expect(tickets.update(thread, posted, RESOLVED)).rejects.toThrow('assignee is required');
  expect(site.issues[0].labels).toContain('signalbox-resolved');
});
