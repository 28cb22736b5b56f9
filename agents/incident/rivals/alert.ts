import { kindOf } from '../../analysis/diagnose/metric-kinds.ts';
import { movementOf } from '../../analysis/diagnose/shift.ts';
import type { Incident } from '../incident.ts';
import type { Metric } from '../metric.ts';
import { hostsOf } from './places.ts';
import { found, type Rival } from './rival.ts';

/** Metrics and rule names that can only be about what a machine or container has, unlike "CacheMemoryMisses". */
const OF_RESOURCES = /\b(node|container|kube|kubelet|process|jvm|disk)_\w+/;
const OF_RESOURCES_BY_NAME = /disk|filesystem|volume|oom|crashloop|throttl/i;

/** An alert on a full disk or on kills names its own cause, which no dependency can have brought about. */
export function resourceOf(
  { alert, name, service }: Incident,
  metric: Metric | undefined,
): Rival | undefined {
  const expression = alert.expression ?? '';
  const measured = OF_RESOURCES.exec(expression)?.[0] ?? OF_RESOURCES_BY_NAME.exec(name)?.[0] ?? '';
  const { instance, node, pod, persistentvolumeclaim } = alert.labels;
  const place = persistentvolumeclaim ?? node ?? instance ?? pod;
  const [who, where] = [
    service ?? (place ? `\`${place}\`` : 'it'),
    place ? `\`${place}\`` : (service ?? 'a machine'),
  ];
  const onset = metric?.onset;
  const evidence =
    onset?.before === undefined
      ? 'the alert says so'
      : `the alert's metric ${movementOf({ ...onset, before: onset.before })}`;

  if (measured && /oom_?kill|oom_events/i.test(`${name} ${expression}`))
    return found('memory', `${who} is killed for memory`, evidence);
  const kind = kindOf(measured.replace(/free|avail/gi, '').replace(/crashloop|waiting_reason/i, 'restart'));
  const isSpace = /avail|free|used|usage|size|full|fill|space/i.test(`${measured} ${name}`);
  const machine = persistentvolumeclaim ?? hostsOf(alert)[0];
  if (kind === 'disk')
    return {
      ...found('disk', `the disk of ${where} is ${isSpace ? 'filling up' : 'strained'}`, evidence),
      machine,
    };
  if (kind === 'memory') return found('memory', `${who} is short of memory`, evidence);
  if (kind === 'cpu') return found('CPU', `${who} is short of CPU`, evidence);
  return kind === 'restarts' ? found('restarts', `${who} is restarting`, evidence) : undefined;
}
