import { isTestingName } from '../../../schemas/environment.ts';
import type { Labels } from '../../../schemas/names.ts';
import type { Labelled } from '../range.ts';
import { APP_LABELS, POD_LABELS } from './probes.ts';

export interface OfService extends Labelled {
  service: string;
  /** The label that names it. */
  label: string;
}

const OF_APPS = ['server', 'destination_workload', 'service.name', ...APP_LABELS];

/** Tells which service a series belongs to. Every team labels differently, so a name that is known already wins. */
export class Naming {
  readonly #known: Set<string>;

  constructor(
    known: string[],
    private readonly namespace: string | undefined,
  ) {
    this.#known = new Set(known);
  }

  /** Later series are matched with the names of these too. */
  learn(series: OfService[]): void {
    for (const { service } of series) this.#known.add(service);
  }

  /** Where several namespaces have a service, the alert's own counts, or else those that are not for testing. */
  assign(series: Labelled[]): OfService[] {
    const named = series.flatMap((each) => {
      const name = this.#nameIn(each.labels);
      return name && each.points.length > 0 ? { ...each, ...name } : [];
    });
    const nearness = ({ labels: { namespace = '' } }: OfService) =>
      namespace === '' || namespace === this.namespace ? 2 : Number(!isTestingName(namespace));
    const best = new Map<string, number>();
    for (const each of named) best.set(each.service, Math.max(nearness(each), best.get(each.service) ?? 0));
    return named.filter((each) => nearness(each) === best.get(each.service));
  }

  #nameIn(labels: Labels) {
    const order =
      labels.workload || labels.deployment ? [...POD_LABELS, ...OF_APPS] : [...OF_APPS, ...POD_LABELS];
    // OpenTelemetry's `job` is "namespace/service".
    const names = order.flatMap((label) => {
      const service = label === 'job' ? labels.job?.replace(/.*\//, '') : labels[label];
      return service ? { label, service } : [];
    });
    return names.find(({ service }) => this.#known.has(service)) ?? names[0];
  }
}
