import { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import type { Alert } from '../../schemas/events.ts';
import type { Receiver, TranslatedEvent, Translation, Webhook } from '../../schemas/ports/receive.ts';
import { batchesOf } from '../kit/payload/batches.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { isHmacOf } from '../kit/payload/signature.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { webUrl } from '../kit/payload/url.ts';
import { canonical, Group } from './group.ts';
import { expressionIn } from './link.ts';

const BATCH_BYTES = 128 * 1024;

const Text = z
  .union([z.string(), z.number(), z.boolean()])
  .nullable()
  .transform((value) => String(value ?? ''));
const TextMap = z
  .record(z.string(), Text)
  .nullish()
  .transform((map) => map ?? {});
const Status = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['firing', 'resolved']))
  .nullish();

const Notification = z.object({
  version: Text.optional(),
  appVersion: Text.optional(),
  orgId: z.unknown().optional(),
  groupKey: Text.optional(),
  status: Status,
  groupLabels: TextMap,
  truncatedAlerts: z.int().nonnegative().catch(0),
  alerts: z.array(
    z.object({
      status: Status,
      labels: TextMap,
      annotations: TextMap,
      startsAt: SenderTime,
      endsAt: SenderTime,
      generatorURL: z.string().nullish(),
    }),
  ),
});
type Notification = z.infer<typeof Notification>;

/** These fire for ever by design, to show that alerting works. */
const HEARTBEAT_ALERTS = new Set(['Watchdog', 'DeadMansSwitch', 'InfoInhibitor']);

function titleOf(alerts: Alert[], status: string, leftOut: number): string {
  const names = [...new Set(alerts.map(({ labels }) => labels.alertname ?? 'An alert'))];
  const count = alerts.length + leftOut;
  const summary = count === 1 ? alerts[0]?.annotations.summary : `${count} alerts`;
  return `${names.slice(0, 3).join(', ')} ${status}${summary ? `: ${summary}` : ''}`;
}

function eventOf(sent: Notification, key: string, group: Group, truncated: number): TranslatedEvent {
  const { kept: alerts, status, labels, lastChange } = group;
  const isGrafana = sent.orgId !== undefined;

  return {
    // There is no delivery id.
    identity: [key, ...group.identity],
    event: {
      type: 'incident_analysis',
      title: titleOf(alerts, status, group.count - alerts.length + truncated),
      timestamp: lastChange,
      source: { component: isGrafana ? 'grafana' : 'alertmanager', version: sent.appVersion ?? sent.version },
      url: alerts[0]?.url,
      refs: { service: labels.service },
      from_fork: false,
      series: { key, order: lastChange ? Date.parse(lastChange) : 0 },
      quiet: HEARTBEAT_ALERTS.has(labels.alertname ?? '')
        ? `${labels.alertname} always fires, by design`
        : undefined,
      status,
      labels,
      alerts,
    },
  };
}

function readNotification(bytes: Buffer): Notification {
  const json = readJson(bytes);
  if (json instanceof Object && !('alerts' in json) && ('ruleName' in json || 'evalMatches' in json)) {
    throw new BadInput(
      "this is Grafana's legacy alerting, which is not supported; use a Grafana Alerting contact point",
    );
  }
  return readAs(Notification, json, 'an Alertmanager or Grafana notification');
}

const alertsOf = (sent: Notification): Alert[] =>
  sent.alerts.map((alert) => {
    const status = alert.status ?? sent.status ?? 'firing';
    const url = webUrl(alert.generatorURL);
    return {
      status,
      labels: alert.labels,
      annotations: alert.annotations,
      starts_at: alert.startsAt,
      ends_at: status === 'resolved' ? alert.endsAt : undefined,
      expression: expressionIn(alert.generatorURL),
      url: url?.href,
    };
  });

function translate({ body }: Webhook): Translation {
  const group = new Group();
  let sent: Notification | undefined;
  for (const batch of batchesOf(body, 'alerts', BATCH_BYTES)) {
    sent = readNotification(batch);
    group.add(alertsOf(sent));
  }
  if (!sent || group.count === 0) return { ignored: 'the notification holds no alerts' };

  const key =
    sent.groupKey || canonical(Object.keys(sent.groupLabels).length > 0 ? sent.groupLabels : group.labels);
  return {
    ...eventOf(sent, key, group, sent.truncatedAlerts),
    about: (some) => eventOf(sent, key, new Group().add(some), 0),
  };
}

/** Alertmanager cannot sign. Grafana can, over the body or over `timestamp:body`. */
export function alertReceiver(timestampHeader: string): Receiver {
  return {
    translate,
    verify({ headers, body }, secret) {
      const timestamp = headers[timestampHeader.toLowerCase()];
      return isHmacOf(
        headers['x-grafana-alerting-signature'],
        secret,
        timestamp ? [`${timestamp}:`, body] : [body],
      );
    },
  };
}
