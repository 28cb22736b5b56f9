import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from '../../../test/support/cli.ts';
import { startSink } from '../../../test/support/http.ts';
import { testJira } from '../../../test/support/jira.ts';
import jenkins from '../../jenkins/index.ts';
import jira from '../../jira/index.ts';
import prometheus from '../../prometheus/index.ts';
import slack from '../../slack/index.ts';
import webhook from '../../webhook/index.ts';
import { isHmacOf, readAs, readJson, testAdapter, z } from '../index.ts';

const secret = 'a-secret';
const sign = (body: string | Buffer) => createHmac('sha256', secret).update(body).digest('hex');

test('the built-in adapters keep the contract', async () => {
  const alert = readFileSync(`${ROOT}examples/alert.json`);
  const {
    connection: { type: _type, ...settings },
    site,
  } = await testJira();
  const issue = JSON.stringify(site.createdWebhook(site.addIssue({})));
  const report = '<testsuite><testcase name="a"/></testsuite>';
  const sink = await startSink();

  const translations = await Promise.all([
    testAdapter(prometheus, {
      secret,
      webhooks: [{ body: alert, headers: { 'X-Grafana-Alerting-Signature': sign(alert) } }],
    }),
    testAdapter(jira, {
      settings: { ...settings, settleTime: '10ms' },
      project: { jiraProject: 'SHOP' },
      secret,
      webhooks: [{ body: issue, headers: { 'X-Hub-Signature': `sha256=${sign(issue)}` } }],
    }),
    testAdapter(jenkins, {
      project: { jenkinsJobs: 'shop/**' },
      webhooks: [{ endpoint: 'junit', query: { job: 'shop/main', build: '1' }, body: report }],
    }),
    testAdapter(slack, { settings: { url: sink.url } }),
    testAdapter(webhook, { settings: { url: sink.url } }),
  ]);

  expect(translations.flat().map(({ event }: any) => event.type)).toEqual([
    'incident_analysis',
    'issue_created',
    'test_result',
  ]);
  expect(sink.requests).toHaveLength(4);
});

const event = {
  type: 'review_code',
  title: 'A change',
  source: { component: 'mine' },
  refs: {},
  from_fork: false,
};
const read = (body: Buffer) => readAs(z.object({ id: z.string() }), readJson(body), 'a change').id;

function trial({ receiver, topic, ...adapter }: any) {
  const markers = new Map<string, string>();
  const connection = {
    receiver: {
      verify: ({ headers, body }: any, key: string) => isHmacOf(headers['x-signature'], key, [body]),
      translate: ({ body }: any) => ({ identity: [read(body)], event }),
      ...receiver,
    },
    comments: {
      topic: {
        settleMs: 0,
        find: async ({ marker }: any) =>
          [...markers].filter(([, each]) => each === marker).map(([id]) => ({ id })),
        create: async ({ marker }: any) => markers.set('1', marker) && { id: '1' },
        update: async () => {},
        remove: async () => markers.clear(),
        ...topic,
      },
    },
  };
  const body = '{"id":"7"}';
  return testAdapter(
    { settings: z.strictObject({}), connect: () => connection, ...adapter },
    { secret, project: {}, webhooks: [{ body, headers: { 'x-signature': sign(body) } }] },
  );
}

test('a sound adapter passes', async () => {
  expect(await trial({})).toEqual([{ identity: ['7'], event }]);
});

test.each([
  ['unknown setting must be refused', { settings: z.object({}) }],
  ['took a wrong secret', { receiver: { verify: () => true } }],
  ['the same identity', { receiver: { translate: () => ({ identity: [String(Date.now())], event }) } }],
  [
    'cannot take: event.refs',
    { receiver: { translate: () => ({ identity: ['7'], event: { ...event, refs: 1 } }) } },
  ],
  [
    'must give BadInput',
    { receiver: { translate: ({ body }: any) => ({ identity: [JSON.parse(body).id], event }) } },
  ],
  ['does not claim', { projects: { settings: {}, claim: () => ({ names: [], score: () => 0 }) } }],
  ['must be optional', { projects: { settings: { team: z.string() }, claim() {} } }],
  ['find must give what create wrote', { topic: { find: async () => [] } }],
  ['after remove', { topic: { remove: async () => {} } }],
])('a breach is named: %s', async (message, breach) => {
  await expect(trial(breach)).rejects.toThrow(message);
});
