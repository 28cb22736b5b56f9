import type { Alert, IncidentEvent } from '../../../schemas/events.ts';
import { type Labels, sharedLabels } from '../../../schemas/names.ts';
import { Report } from '../../../schemas/report.ts';
import { counted, oneLine } from '../../../text/wording.ts';

const NAMES_IN_TITLE = 3;

const nameOf = ({ labels }: Alert) => labels.alertname ?? 'Unnamed';
const code = (text: string) => `\`${oneLine(text).replaceAll('`', "'")}\``;

function labelsText(labels: Labels, except: Labels): string {
  const own = Object.entries(labels).filter(([name]) => name !== 'alertname' && !Object.hasOwn(except, name));
  return own.map(([name, value]) => code(`${name}=${value}`)).join(' ');
}

/** What the alerts of one name share is said once, so that as many as possible fit. */
function evidenceOf(name: string, alerts: Alert[]) {
  const shared = sharedLabels(alerts);
  return {
    title: `${code(name)} ${labelsText(shared, {})}`.trim(),
    items:
      alerts.length > 1 ? alerts.map(({ labels }) => labelsText(labels, shared) || 'no other label') : [],
  };
}

/** Names the alerts of a storm that are still firing, as a report and as the event that it answers. */
export function stormReport(cause: IncidentEvent, alerts: Alert[]): { event: IncidentEvent; report: Report } {
  const byName = new Map<string, Alert[]>();
  for (const alert of alerts) {
    const namesakes = byName.get(nameOf(alert)) ?? [];
    byName.set(nameOf(alert), namesakes);
    namesakes.push(alert);
  }
  // The rare names come first, so that noise cannot push an outage out of a reply that must be cut.
  const groups = [...byName].sort(([, a], [, b]) => a.length - b.length);
  const names = groups.slice(0, NAMES_IN_TITLE).map(([name]) => oneLine(name, 60));
  if (groups.length > names.length) names.push('…');

  const isOver = alerts.length === 0;
  const title = isOver
    ? 'Alert storm: all of its alerts are resolved'
    : `Alert storm: ${counted(alerts.length, 'more alert')} firing (${names.join(', ')})`;
  const labels = sharedLabels(alerts);
  return {
    event: {
      ...cause,
      title,
      status: isOver ? 'resolved' : 'firing',
      labels,
      alerts,
      refs: { service: labels.service },
      url: undefined,
      series: undefined,
    },
    report: Report.parse({
      title,
      verdict: 'storm',
      all_clear: isOver,
      summary: isOver
        ? undefined
        : "These came faster than the project's `limits` let alerts be answered one by one. Each has a trace of its own.",
      evidence: groups.map(([name, namesakes]) => evidenceOf(name, namesakes)),
    }),
  };
}
