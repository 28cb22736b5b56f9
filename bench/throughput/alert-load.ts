import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Pool } from 'undici';
import { hubFolder } from '../programs.ts';
import { CONNECTIONS, type Send } from './rounds.ts';

const SECRET = 'benchmark-secret';
const AGENT =
  "export default { name: 'mine', handles: ['incident_analysis'], run: ({ title }) => ({ title }) };";

function notification(alertname: string) {
  const labels = { alertname, service: 'checkout', severity: 'page', instance: 'web-1:9100' };
  const annotations = {
    summary: 'Latency is high',
    description: 'The 95th percentile is above its target. '.repeat(27),
  };
  const alerts = [{ status: 'firing', labels, annotations, startsAt: new Date().toISOString() }];
  return { version: '4', groupKey: alertname, status: 'firing', commonLabels: labels, alerts };
}

/** Both ends of a simple event: the sender of a 1.5 KB alert, and the webhook at which it comes out. */
export async function startAlertLoad() {
  const awaited = new Map<string, () => void>();
  const sink = createServer(async (request, response) => {
    const name = (await text(request)).match(/Bench\d+/)?.[0] ?? '';
    response.end();
    awaited.get(name)?.();
    awaited.delete(name);
  });
  await once(sink.listen(0, '127.0.0.1').unref(), 'listening');
  const sinkUrl = `http://127.0.0.1:${(sink.address() as AddressInfo).port}`;
  let sent = 0;

  function senderTo(url: string, path = '/hooks/alerts'): Send {
    const pool = new Pool(url, { connections: CONNECTIONS });
    return async () => {
      const alertname = `Bench${sent++}`;
      const delivered = new Promise<void>((resolve) => awaited.set(alertname, resolve));
      const { statusCode, body } = await pool.request({
        path,
        method: 'POST',
        headers: { authorization: `Bearer ${SECRET}`, 'content-type': 'application/json' },
        body: JSON.stringify(notification(alertname)),
      });
      await body.dump();
      if (statusCode !== 202) throw new Error(`An alert got ${statusCode}`);
      return { delivered };
    };
  }

  /** For a hub with a trivial agent. */
  const folder = (settings: object = {}) =>
    hubFolder(
      {
        connections: {
          alerts: { type: 'prometheus', webhookSecret: SECRET },
          out: { type: 'webhook', url: sinkUrl, secret: SECRET },
        },
        agents: { mine: { module: './mine.mjs' } },
        defaultRoutes: false,
        routes: [{ on: 'incident_analysis', agent: 'mine', reply: ['out'], limits: false }],
        ...settings,
      },
      { 'mine.mjs': AGENT },
    );

  return { sinkUrl, senderTo, folder };
}
