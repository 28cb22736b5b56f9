// PagerDuty's incidents as alerts, each answered by a note. docs/own-adapters.md shows its config.
import {
  defineAdapter,
  defineTool,
  HttpClient,
  httpSettings,
  isHmacOf,
  oneOrMany,
  Refused,
  readAs,
  readJson,
  renderPlain,
  renderWithin,
  Secret,
  SenderTime,
  z,
} from 'signalbox/adapter';

const NOTE_LENGTH = 4000;
const STATUSES = new Map([
  ['incident.triggered', 'firing'],
  ['incident.reopened', 'firing'],
  ['incident.resolved', 'resolved'],
]);

// Only the fields that we use: PagerDuty may add others.
const Webhook = z.object({
  event: z.object({ event_type: z.string(), occurred_at: SenderTime, data: z.unknown() }),
});
const Incident = z.object({
  id: z.string(),
  title: z.string(),
  html_url: z.string(),
  created_at: SenderTime,
  service: z.object({ id: z.string(), summary: z.string() }),
});
const Notes = z.object({ notes: z.array(z.object({ content: z.string() })) });

const receiver = {
  // There is one signature for each secret, while one is being changed.
  verify: ({ headers, body }, secret) =>
    (headers['x-pagerduty-signature'] ?? '')
      .split(',')
      .some((each) => isHmacOf(each.trim(), secret, [body], 'v1=')),

  translate({ body }) {
    const { event_type, occurred_at, data } = readAs(Webhook, readJson(body), 'a V3 webhook').event;
    const status = STATUSES.get(event_type);
    if (!status) return { ignored: `${event_type} neither begins nor ends an incident` };

    const { id, title, html_url: url, created_at, service } = readAs(Incident, data, 'about an incident');
    const labels = { alertname: title, service: service.summary, pagerduty_service: service.id };
    const starts_at = event_type === 'incident.reopened' ? occurred_at : created_at;
    const ends_at = status === 'resolved' ? occurred_at : undefined;
    return {
      // What it means, and not the delivery's id: two subscriptions may tell of one change.
      identity: [id, status, occurred_at ?? ''],
      event: {
        type: 'incident_analysis',
        title,
        url,
        timestamp: occurred_at,
        source: { component: 'pagerduty' },
        refs: { service: service.summary },
        from_fork: false,
        series: { key: id, order: occurred_at ? Date.parse(occurred_at) : 0 },
        status,
        labels,
        alerts: [{ status, labels, annotations: {}, starts_at, ends_at, url }],
      },
    };
  },
};

export default defineAdapter({
  settings: z.strictObject({
    ...httpSettings,
    token: Secret.describe('A REST API key that may write'),
    from: z.email().describe('The PagerDuty user in whose name notes are written'),
  }),

  projects: {
    settings: { pagerdutyServices: oneOrMany(z.string()).default([]) },
    claim: ({ pagerdutyServices }) => ({
      names: pagerdutyServices,
      score: ({ labels }) => (pagerdutyServices.includes(labels?.pagerduty_service) ? 1 : 0),
    }),
  },

  connect({ url = 'https://api.pagerduty.com', token, from, ...settings }, { name, log }) {
    const headers = () => ({
      authorization: `Token token=${token}`,
      accept: 'application/vnd.pagerduty+json;version=2',
      'content-type': 'application/json',
      from,
    });
    const http = new HttpClient({ ...settings, url, service: 'PagerDuty', headers });

    function notesPath({ source, series }) {
      if (source.connection !== name || !series)
        throw new Refused('this is not about one PagerDuty incident');
      return `/incidents/${encodeURIComponent(series.key)}/notes`;
    }
    const readNotes = (event, signal) => http.json(Notes, { path: notesPath(event), signal });

    return {
      receiver,
      outlet: {
        async send(reply) {
          const { id, event, signal } = reply;
          // A reply comes again if our answer was lost, so the note carries its id.
          if ((await readNotes(event, signal)).notes.some(({ content }) => content.endsWith(id)))
            return log.info('The note is there already', { trace_id: event.trace_id });
          const content = `${renderWithin(NOTE_LENGTH, reply, renderPlain)}\n${id}`;
          await http.send({ method: 'POST', path: notesPath(event), json: { note: { content } }, signal });
        },
      },
      ownTools: {
        notes: defineTool({
          description: "What responders have noted on the event's incident",
          input: z.strictObject({}),
          output: Notes,
          run: (_args, { event, signal }) => readNotes(event, signal),
        }),
      },
      async check() {
        await http.send({ path: '/abilities' });
        return [{ subject: 'API key', ok: true, detail: 'accepted; whether it may write was not tried' }];
      },
    };
  },
});
