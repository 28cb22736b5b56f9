import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadInput } from '../../schemas/errors.ts';
import { jiraReceiver } from './webhook.ts';

const translate = (body: unknown, query = {}): any =>
  jiraReceiver('https://jira.example/').translate({
    headers: {},
    query,
    body: Buffer.from(JSON.stringify(body)),
  });

const FIELDS = {
  summary: 'Total is wrong',
  description: 'h1. Steps',
  project: { key: 'SHOP' },
  issuetype: { name: 'Bug', subtask: false },
  priority: { name: 'High' },
  labels: ['cart'],
  components: [{ name: 'API' }],
  creator: { accountId: '5b1', accountType: 'atlassian' },
  security: null,
  created: '2026-02-15T19:01:52.971-0800',
};
const issue = (fields = {}) => ({ id: '10001', key: 'SHOP-7', fields: { ...FIELDS, ...fields } });
const created = (fields = {}, rest = {}) => ({
  webhookEvent: 'jira:issue_created',
  issue: issue(fields),
  ...rest,
});

test('a new issue becomes an event', () => {
  expect(translate(created()).event).toEqual({
    type: 'issue_created',
    title: 'SHOP-7: Total is wrong',
    timestamp: '2026-02-16T03:01:52.971Z',
    source: { component: 'jira', user: '5b1' },
    url: 'https://jira.example/browse/SHOP-7',
    refs: { issue: { key: 'SHOP-7', id: '10001' } },
    from_fork: false,
    issue: {
      key: 'SHOP-7',
      project: 'SHOP',
      summary: 'Total is wrong',
      description: '# Steps',
      kind: 'Bug',
      priority: 'High',
      labels: ['cart'],
      components: ['API'],
      restricted: false,
    },
  });
});

test("both of Automation's formats mean the same as the webhook, once the URL names the event", () => {
  const automated = { ...issue({ created: Date.parse('2026-02-16T03:01:52.971Z') }), id: 10001 };
  for (const body of [automated, { issue: automated, user: { accountType: 'app' } }]) {
    expect(translate(body, { event: 'issue_created' })).toEqual(translate(created()));
    expect(translate(body).ignored).toContain('?event=issue_created');
  }
});

test.each([
  [created({ issuetype: { name: 'Epic' } }), 'epic'],
  [created({ issuetype: { name: 'Epos', hierarchyLevel: 1 } }), 'epic'],
  [created({ issuetype: { name: 'Unteraufgabe', subtask: true } }), 'sub-task'],
  [created({}, { user: { accountType: 'app' } }), 'bot'],
  [created({ creator: { name: 'release-bot' } }), 'bot'],
  [created({ labels: ['opened-by-signalbox'] }), 'itself'],
])('case %# is quiet', (body, reason) => expect(translate(body).event.quiet).toContain(reason));

test('a person whose name ends in "bot" is no bot', () => {
  expect(translate(created({ creator: { name: 'talbot' } })).event.quiet).toBeUndefined();
});

test('a security level restricts the issue', () => {
  expect(translate(created({ security: { id: '1' } })).event.issue.restricted).toBe(true);
});

test('any field may be missing or odd', () => {
  const fields = fc.dictionary(fc.constantFrom(...Object.keys(FIELDS)), fc.jsonValue());
  fc.assert(
    fc.property(fc.option(fields), (fields) => {
      const { event } = translate({ webhookEvent: 'jira:issue_created', issue: { key: 'SHOP-7', fields } });
      expect(event.issue).toMatchObject({ project: 'SHOP', description: expect.any(String) });
    }),
    { seed: 1 },
  );
});

test.each([
  [[]],
  ['text'],
  [{ webhookEvent: 'jira:issue_created' }],
  [{ ...created(), issue: { key: '../x' } }],
])('%j is bad input', (body) => expect(() => translate(body)).toThrow(BadInput));

test.each(['jira:issue_updated', 'jira:issue_deleted', 'sprint_started', 'comment_updated'])(
  '%s is ignored by name',
  (webhookEvent) => {
    const body = {
      webhookEvent,
      issue: issue(),
      comment: { id: 1, body: '/signalbox mute', author: { name: 'alex' } },
    };
    expect(translate(body, { event: 'issue_created' }).ignored).toContain(webhookEvent.replace('jira:', ''));
  },
);

test("a person's /signalbox comment is one command, however it is announced", () => {
  const comment = { id: '3', body: '/signalbox mute\r\n', author: { name: 'alex' } };
  const cloud = { webhookEvent: 'comment_created', issue: issue(), comment };
  const dataCenter = {
    ...cloud,
    webhookEvent: 'jira:issue_updated',
    issue_event_type_name: 'issue_commented',
  };

  expect(translate(cloud).command).toEqual({
    name: 'mute',
    argument: '',
    comment: { id: 3 },
    user: 'alex',
    address: { kind: 'issue', key: 'SHOP-7' },
  });
  expect(translate(dataCenter)).toEqual(translate(cloud));
  expect(translate({ ...cloud, issue: undefined }).ignored).toContain('names no issue');
  expect(translate({ ...cloud, comment: { ...comment, body: 'Thanks' } }).ignored).toContain('/signalbox');
  expect(
    translate({ ...cloud, comment: { ...comment, author: { accountId: '1', accountType: 'app' } } }).ignored,
  ).toContain('person');
});

const DESK = { project: { key: 'SHOP', projectTypeKey: 'service_desk' } };
const visibility = (internal: unknown) => ({
  properties: [{ key: 'sd.public.comment', value: { internal } }],
});

test.each([
  ['a portal-only customer', {}, { author: { accountId: 'qm:1', accountType: 'customer' } }, false],
  ['a customer with an Atlassian account', DESK, { jsdPublic: true }, false],
  ['a customer on Data Center', DESK, visibility(false), false],
  ['a service desk that does not say who can read it', DESK, {}, false],
  ['an internal note on Cloud', DESK, { jsdPublic: false }, true],
  ['an internal note on Data Center', DESK, visibility(true), true],
  ['a software project, where Cloud calls every comment public', {}, { jsdPublic: true }, true],
])('a command from %s', (_, fields, own, isObeyed) => {
  const author = { accountId: '1', accountType: 'atlassian' };
  const comment = { id: '3', body: '/signalbox mute', author, ...own };

  const translation = translate({
    webhookEvent: 'comment_created',
    issue: { key: 'SHOP-7', fields },
    comment,
  });

  expect(translation).toHaveProperty(isObeyed ? 'command' : 'ignored');
});

test.each([
  [{ issuerestrictions: { projectrole: [{ id: '10002' }] }, shouldDisplay: true }, true],
  [{ issuerestrictions: { projectrole: [] }, shouldDisplay: true }, false],
  [{ issuerestrictions: {}, shouldDisplay: true }, false],
  [null, false],
])("a team-managed project's restriction %j", (issuerestriction, restricted) => {
  const body = { webhookEvent: 'jira:issue_created', issue: { key: 'SHOP-7', fields: { issuerestriction } } };

  expect(translate(body).event.issue).toMatchObject({ restricted });
});
