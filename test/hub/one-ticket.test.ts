import { beforeAll, expect, test } from 'vitest';
import { alert } from '../support/alerts.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { testJira } from '../support/jira.ts';

const AGENT = kitAgent(
  `const [{ annotations: { cause }, starts_at: since }] = event.alerts;
   return { title: event.title, all_clear: event.status === 'resolved', cause: cause ? { key: cause, since } : undefined };`,
);

let hub: TestHub;
let jira: Awaited<ReturnType<typeof testJira>>;

beforeAll(async () => {
  jira = await testJira({ projects: ['SHOP', 'BANK'] });
  const project = (team: string, jiraProject: string) => ({
    jiraProject,
    alertLabels: { team },
    incidentsTo: 'tickets',
  });
  hub = await TestHub.start(
    {
      connections: {
        tickets: { ...jira.connection, settleTime: '20ms', tickets: { resolveTransition: 'Close' } },
        alerts: { type: 'prometheus', webhookSecret: SECRET },
      },
      projects: {
        shop: project('shop', 'SHOP'),
        store: project('store', 'SHOP'),
        bank: project('bank', 'BANK'),
      },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [{ on: 'incident_analysis', agent: 'mine', limits: false }],
    },
    { 'mine.mjs': AGENT },
  );
});

const send = (name: string, cause: string, { team = 'shop', ...rest }: any = {}) =>
  hub.send('alerts', alert(name, { labels: { team }, annotations: { cause }, ...rest }));
const ticketsWith = (text: string) =>
  jira.site.issues.filter(({ description }) => description?.includes(text));

test('alerts with one cause share a ticket across projects, which closes with the last of them', async () => {
  await Promise.all([send('OneSlow', 'index'), send('OneFailing', 'index', { team: 'store' })]);
  expect(ticketsWith('One')).toMatchObject([{ description: expect.stringMatching(/(One\w+ firing.*){2}/s) }]);

  await send('OneSlow', 'index', { status: 'resolved' });
  expect(ticketsWith('One')).toMatchObject([{ status: 'To Do', summary: 'OneFailing firing' }]);

  await send('OneFailing', '', { team: 'store', status: 'resolved' });
  expect(ticketsWith('One')).toMatchObject([{ status: 'Done' }]);
});

test('another cause, another hour or other readers make another ticket', async () => {
  await send('ApartFirst', 'disk');
  await send('ApartCause', 'traffic');
  await send('ApartReaders', 'disk', { team: 'bank' });
  await send('ApartHour', 'disk', { startsAt: '2026-03-01T12:00:00Z' });
  expect(ticketsWith('Apart')).toHaveLength(4);
});

test('an alert stays in its ticket while it fires, and is free to leave when it fires anew', async () => {
  await send('StayHost', 'memory');
  await send('StayGuest', 'memory');
  await send('StayGuest', 'node', { startsAt: '2026-03-01T10:05:00Z' });
  expect(ticketsWith('Stay')).toHaveLength(1);

  for (const name of ['StayHost', 'StayGuest']) await send(name, '', { status: 'resolved' });
  await send('StayGuest', 'release', { startsAt: '2026-03-02T10:00:00Z' });
  await send('StayHost', 'cpu', { startsAt: '2026-03-02T10:00:00Z' });
  expect(ticketsWith('StayGuest')).toMatchObject([{ summary: 'StayGuest firing' }]);
  expect(ticketsWith('StayHost')).toMatchObject([{ summary: 'StayHost firing' }]);
});
