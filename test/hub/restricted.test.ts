import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { startSink } from '../support/http.ts';
import { kitAgent, recordsOf, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';
import { startModel } from '../support/model.ts';

const handles = ['issue_created', 'incident_analysis'];
const agent = kitAgent(
  `const messages = [{ role: 'user', content: event.title + ' ' + 'gh' + 'p_' + 'a1'.repeat(18) }];
   return { title: event.title, summary: await hub.call('model', { messages }).then(({ text }) => text, (error) => error.message) };`,
  { handles, needs: ['model'] },
);

let hub: TestHub;
let jira, sink, model;

beforeAll(async () => {
  [jira, sink, model] = await Promise.all([
    testJira({ projects: ['SHOP', 'THRIFT'] }),
    startSink(),
    startModel('openai'),
  ]);
  hub = await TestHub.start(
    {
      connections: {
        tickets: { ...jira.connection, webhookSecret: SECRET },
        alerts: { type: 'prometheus', webhookSecret: SECRET },
        out: { type: 'webhook', url: sink.url },
        llm: model.connection,
      },
      projects: {
        shop: { jiraProject: 'SHOP', alertLabels: { team: 'shop' }, incidentsTo: 'tickets' },
        thrift: {
          jiraProject: 'THRIFT',
          alertLabels: { team: 'thrift' },
          incidentsTo: 'tickets',
          limits: { modelTokensPerDay: 100, ticketsPerHour: 1 },
        },
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: handles, agent: 'mine', reply: ['origin', 'out'] }],
    },
    { 'mine.mjs': agent },
  );
});

const file = (issue: object) => hub.send('tickets', jira.site.createdWebhook(jira.site.addIssue(issue)));
const summaryOf = (trace: any) => recordsOf(trace, 'report')[0].report.summary;

test('an issue with a security level is answered in itself, and reaches neither a webhook nor the model', async () => {
  const trace = await file({ summary: 'confidential', security: 'Staff' });

  expect(summaryOf(trace)).toContain('security level');
  expect(recordsOf(trace, 'delivery')).toMatchObject([{ connection: 'tickets' }]);
  expect(JSON.stringify([sink.requests, model.requests])).not.toContain('confidential');
});

const comment = (issue: any, body: string) =>
  hub.send('tickets', {
    webhookEvent: 'comment_created',
    comment: { id: body, body, author: jira.site.showUser('alex') },
    issue: jira.site.showIssue(issue),
  });

test.each([
  { security: 'Staff' },
  { otherFields: { issuerestriction: { issuerestrictions: { projectrole: [{ id: '1' }] } } } },
])('only auditors read what an issue with %j says', async (restriction) => {
  const { trace_id } = await file({ summary: 'layoffs', ...restriction });
  const issue = jira.site.issues.at(-1);
  const command = await comment(issue, '/signalbox mute until the layoffs');
  const paths = [
    '/traces',
    `/chain?q=${issue.key}`,
    ...[trace_id, command.trace_id].flatMap((id) => [`/traces/${id}/summary`, `/traces/${id}/steps`]),
  ];

  for (const role of ['viewer', 'developer', 'auditor']) {
    const { token } = await hub.api('POST', '/tokens', {
      name: `${role}-${issue.id}`,
      role,
      projects: ['*'],
    });
    for (const path of paths) {
      const shown = JSON.stringify(await hub.api('GET', path, undefined, token));
      expect(shown).toMatch(path.includes(command.trace_id) ? 'mute' : issue.key);
      expect(shown.includes('layoffs'), `${role} at ${path}`).toBe(role === 'auditor');
    }
  }
});

test('nobody allows a commit from within an issue', async () => {
  const trace = await comment(jira.site.addIssue(), `/signalbox allow ${'3'.repeat(40)}`);

  expect(recordsOf(trace, 'skipped')).toMatchObject([
    { reason: expect.stringContaining('its pull request') },
  ]);
});

test("a prompt is redacted, and a project's daily budget stops only that project", async () => {
  expect(summaryOf(await file({ project: 'THRIFT' }))).toBe('OK');
  expect(model.requests.at(-1).text).toContain('[REDACTED:github-token]');

  expect(summaryOf(await file({ project: 'THRIFT' }))).toContain('budget of 100 model tokens');
  expect(summaryOf(await file({ project: 'SHOP' }))).toBe('OK');
});

test("a project's new tickets are capped, and the next one waits", async () => {
  await hub.send('alerts', alert('First', { labels: { team: 'thrift' } }));

  const { trace_id } = await hub.post('alerts', alert('Second', { labels: { team: 'thrift' } }));

  await expect
    .poll(async () => recordsOf(await hub.api('GET', `/traces/${trace_id}`), 'deferred'))
    .toMatchObject([{ reason: 'limits.ticketsPerHour is reached' }]);
  expect(jira.site.issues.filter(({ summary }) => summary.includes('Second'))).toEqual([]);
});

test('an incident is muted from within its ticket', async () => {
  const labels = { team: 'shop' };
  await hub.send('alerts', alert('Loud', { labels }));
  await comment(jira.site.issues.at(-1), '/signalbox mute');

  const trace = await hub.send('alerts', alert('Loud', { labels, status: 'resolved' }));

  expect(recordsOf(trace, 'skipped')).toMatchObject([{ reason: expect.stringContaining('muted') }]);
});
