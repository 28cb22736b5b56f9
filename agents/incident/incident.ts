import { hasLabels } from '../../schemas/config/matching.ts';
import { environmentIn } from '../../schemas/environment.ts';
import type { Alert, IncidentEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { oneLine } from '../../text/wording.ts';

export type Services = ToolResult<'services'>['services'];

/** What the alerts of one rule on one service say about themselves. Times are epoch milliseconds. */
export interface Incident {
  name: string;
  /** Earliest first. */
  alerts: Alert[];
  /** The first of them, which the analysis follows. */
  alert: Alert;
  service?: string;
  environment?: string;
  firedAt: number;
  resolvedAt?: number;
  summary?: string;
  runbook?: string;
}

const timeOf = (timestamp: string | undefined, event: IncidentEvent) =>
  Date.parse(timestamp ?? event.timestamp);

/** On alerts about Kubernetes, `service` and `job` name the exporter, so a configured name in any label comes first. */
function serviceOf({ labels }: Alert, services: Services): string | undefined {
  const size = ({ alert_labels = {} }: Services[number]) => Object.keys(alert_labels).length;
  const [described] = services
    .filter(({ alert_labels }) => alert_labels && hasLabels(labels, alert_labels))
    .sort((a, b) => size(b) - size(a));
  const { service, service_name, app, application, deployment, statefulset, container, job } = labels;
  const isExporter = /kube-state-metrics|kubelet|exporter/.test(service ?? '');
  const named = [isExporter ? undefined : service, service_name, app, application, deployment, statefulset];
  const listed = [...named, container, job].find((name) => services.some((each) => each.name === name));
  return described?.name ?? named[0] ?? listed ?? named.find(Boolean);
}

function incidentOf(
  alerts: [Alert, ...Alert[]],
  service: string | undefined,
  event: IncidentEvent,
): Incident {
  const [alert] = alerts;
  const { summary, description, message, runbook_url, runbook } = alert.annotations;
  const ends = alerts.map(({ ends_at }) => timeOf(ends_at, event));
  return {
    name: oneLine(alert.labels.alertname || 'An alert', 100),
    alerts,
    alert,
    service,
    environment: environmentIn(alert.labels),
    firedAt: timeOf(alert.starts_at, event),
    resolvedAt: event.status === 'resolved' ? ends.reduce((a, b) => Math.max(a, b)) : undefined,
    summary: oneLine(summary || description || message || '', 300) || undefined,
    runbook: [runbook_url, runbook].find((link) => /^https?:\/\/\S+$/.test(link ?? '')),
  };
}

/** The alerts that still fire, or else all, by rule, service and environment. Earliest first. */
export function incidentsOf(event: IncidentEvent, services: Services): Incident[] {
  const current = event.alerts
    .filter(({ status }) => status === event.status)
    .sort((a, b) => timeOf(a.starts_at, event) - timeOf(b.starts_at, event));
  if (current.length === 0) current.push({ status: event.status, labels: event.labels, annotations: {} });

  const groups = new Map<string, { service?: string; alerts: [Alert, ...Alert[]] }>();
  for (const alert of current) {
    const service = serviceOf(alert, services);
    const key = JSON.stringify([alert.labels.alertname, service, environmentIn(alert.labels)]);
    const group = groups.get(key);
    if (group) group.alerts.push(alert);
    else groups.set(key, { service, alerts: [alert] });
  }
  return [...groups.values()].map(({ service, alerts }) => incidentOf(alerts, service, event));
}

export const subjectOf = ({ name, service }: Incident): string =>
  service ? `${name} on ${oneLine(service, 40)}` : name;
