import { z } from 'zod';
import { BadInput } from '../../schemas/errors.ts';
import type { Alert } from '../../schemas/events.ts';
import { type Labels, sharedLabels } from '../../schemas/names.ts';
import type { Receiver, TranslatedEvent, Translation, Webhook } from '../../schemas/ports/receive.ts';
import { readAs, readJson } from '../payload/json.ts';
import { isHmacOf } from '../payload/signature.ts';
import { SenderTime } from '../payload/time.ts';
import { webUrl } from '../payload/url.ts';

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

/** These fire for ever by design, to show that alerting works. */
const HEARTBEAT_ALERTS = new Set(['Watchdog', 'DeadMansSwitch', 'InfoInhibitor']);

const canonical = (labels: Labels) =>
  JSON.stringify(Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1)));

function titleOf(alerts: Alert[], status: string, leftOut: number): string {
  const names = [...new Set(alerts.map(({ labels }) => labels.alertname ?? 'An alert'))];
  const count = alerts.length + leftOut;
  const summary = count === 1 ? alerts[0]?.annotations.summary : `${count} alerts`;
  return `${names.slice(0, 3).join(', ')} ${status}${summary ? `: ${summary}` : ''}`;
}

function eventOf(
  sent: z.infer<typeof Notification>,
  group: string,
  alerts: Alert[],
  leftOut: number,
): TranslatedEvent {
  const status = alerts.some((alert) => alert.status === 'firing') ? 'firing' : 'resolved';
  const labels = sharedLabels(alerts);
  const lastChange = alerts
    .flatMap(({ starts_at, ends_at }) => ends_at ?? starts_at ?? [])
    .sort()
    .at(-1);
  const isGrafana = sent.orgId !== undefined;

  return {
    // There is no delivery id, and copies from a cluster differ in their URLs and annotations.
    identity: [
      group,
      ...alerts.map((alert) => `${canonical(alert.labels)} ${alert.starts_at} ${alert.status}`).sort(),
    ],
    event: {
      type: 'incident_analysis',
      title: titleOf(alerts, status, leftOut),
      timestamp: lastChange,
      source: { component: isGrafana ? 'grafana' : 'alertmanager', version: sent.appVersion ?? sent.version },
      url: alerts[0]?.url,
      refs: { service: labels.service },
      from_fork: false,
      series: { key: group, order: lastChange ? Date.parse(lastChange) : 0 },
      quiet: HEARTBEAT_ALERTS.has(labels.alertname ?? '')
        ? `${labels.alertname} always fires, by design`
        : undefined,
      status,
      labels,
      alerts,
    },
  };
}

function translate({ body }: Webhook): Translation {
  const json = readJson(body);
  if (json instanceof Object && !('alerts' in json) && ('ruleName' in json || 'evalMatches' in json)) {
    throw new BadInput(
      "this is Grafana's legacy alerting, which is not supported; use a Grafana Alerting contact point",
    );
  }
  const sent = readAs(Notification, json, 'an Alertmanager or Grafana notification');
  if (sent.alerts.length === 0) return { ignored: 'the notification holds no alerts' };

  const alerts = sent.alerts.map((alert): Alert => {
    const status = alert.status ?? sent.status ?? 'firing';
    const url = webUrl(alert.generatorURL);
    return {
      status,
      labels: alert.labels,
      annotations: alert.annotations,
      starts_at: alert.startsAt,
      ends_at: status === 'resolved' ? alert.endsAt : undefined,
      expression: url?.searchParams.get('g0.expr') ?? undefined,
      url: url?.href,
    };
  });
  const group =
    sent.groupKey ||
    canonical(Object.keys(sent.groupLabels).length > 0 ? sent.groupLabels : sharedLabels(alerts));
  return {
    ...eventOf(sent, group, alerts, sent.truncatedAlerts),
    about: (some) => eventOf(sent, group, some, 0),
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
