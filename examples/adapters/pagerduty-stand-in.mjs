// Plays PagerDuty for the tests, after its OpenAPI description and its account of V3 webhooks.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export function signedWebhook(
  event_type,
  secret,
  { id = 'Q1ABCDEF', occurred_at = '2026-01-31T09:31:00.250Z' } = {},
) {
  const data = {
    id,
    type: 'incident',
    html_url: `https://acme.pagerduty.com/incidents/${id}`,
    created_at: '2026-01-31T09:30:00Z',
    title: 'Checkout is slow',
    service: { id: 'PSHOP01', summary: 'checkout', type: 'service_reference' },
  };
  const body = JSON.stringify({
    event: { id: '01EXAMPLE', event_type, resource_type: 'incident', occurred_at, data },
  });
  const signatures = ['an older secret', secret].map(
    (key) => `v1=${createHmac('sha256', key).update(body).digest('hex')}`,
  );
  return { body, headers: { 'X-PagerDuty-Signature': signatures.join(',') } };
}

export async function startPagerDuty() {
  const notes = [];
  function answer({ method, url, headers }, body) {
    if (headers.authorization !== 'Token token=test-api-key') return [401];
    if (headers.accept !== 'application/vnd.pagerduty+json;version=2') return [400];
    if (url === '/abilities') return [200, { abilities: [] }];
    const [, incident] = /^\/incidents\/(\w+)\/notes$/.exec(url) ?? [];
    if (!incident) return [404];
    if (method === 'GET') return [200, { notes: notes.filter((note) => note.incident === incident) }];
    const { content } = JSON.parse(body).note ?? {};
    if (!headers.from || typeof content !== 'string') return [400];
    notes.push({ id: `PNOTE${notes.length}`, incident, content });
    return [200, { note: notes.at(-1) }];
  }

  const server = createServer(async (request, response) => {
    const [status, json] = answer(request, await text(request));
    response.writeHead(status).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    settings: {
      url: `http://127.0.0.1:${server.address().port}`,
      token: 'test-api-key',
      from: 'bot@example.com',
    },
    notes,
    close: () => server.close().closeAllConnections(),
  };
}
