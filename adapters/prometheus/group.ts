import { hash } from 'node:crypto';
import type { Alert } from '../../schemas/events.ts';
import { type Labels, sharedLabels } from '../../schemas/names.ts';

/** A larger group is identified by a sum of its alerts' hashes, in place of their list. */
const MOST_LISTED = 10_000;
/** In characters of JSON. Further alerts are counted, and are read only in the webhook's own record. */
const KEPT_SIZE = 2 * 2 ** 20;

export const canonical = (labels: Labels): string =>
  JSON.stringify(Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1)));

/** What all the alerts of a notification say together, in bounded memory. */
export class Group {
  readonly kept: Alert[] = [];
  count = 0;
  status: Alert['status'] = 'resolved';
  lastChange: string | undefined;
  /** The first alert, with only the labels that all of them have. */
  #common: Alert | undefined;
  #keptSize = 0;
  readonly #lines: string[] = [];
  #sum = 0;

  get labels(): Labels {
    return this.#common?.labels ?? {};
  }

  /** The same in any order. Copies from a cluster differ in their URLs and annotations, so those are left out. */
  get identity(): string[] {
    return this.count <= MOST_LISTED ? this.#lines.sort() : [`${this.count} ${this.#sum}`];
  }

  add(alerts: Alert[]): this {
    const first = this.#common ?? alerts[0];
    if (first) this.#common = { ...first, labels: sharedLabels([first, ...alerts]) };
    for (const alert of alerts) {
      const { labels, status, starts_at, ends_at } = alert;
      const line = `${canonical(labels)} ${starts_at} ${status}`;
      if (++this.count <= MOST_LISTED) this.#lines.push(line);
      this.#sum = (this.#sum + Number.parseInt(hash('sha256', line).slice(0, 13), 16)) % 2 ** 52;

      const change = ends_at ?? starts_at;
      if (change && change > (this.lastChange ?? '')) this.lastChange = change;
      // The first that fires is always kept, since it decides the group's status.
      if (this.#keptSize < KEPT_SIZE || (status === 'firing' && this.status !== 'firing')) {
        this.kept.push(alert);
        this.#keptSize += JSON.stringify(alert).length;
      }
      if (status === 'firing') this.status = status;
    }
    return this;
  }
}
