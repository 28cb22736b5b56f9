import type { Finding, Severity } from '../../schemas/report.ts';

const MOST_SHOWN = 20;
/** More of one rule in one file would only crowd out the rest. */
const MOST_REPEATS = 5;

/** Counts all findings, and keeps those worth showing, however many there are. */
export class Tally {
  readonly counts: Record<Severity, number> = { error: 0, warning: 0, info: 0 };
  readonly #kept: Record<Severity, Finding[]> = { error: [], warning: [], info: [] };

  add(findings: Iterable<Finding>): void {
    for (const finding of findings) {
      const kept = this.#kept[finding.severity];
      const repeats = kept.filter(({ file, rule }) => file === finding.file && rule === finding.rule);
      this.counts[finding.severity]++;
      if (kept.length === MOST_SHOWN || repeats.length === MOST_REPEATS) continue;
      kept.push(finding);
    }
  }

  get total(): number {
    return this.counts.error + this.counts.warning + this.counts.info;
  }

  /** The most severe first. */
  get shown(): Finding[] {
    return Object.values(this.#kept).flat().slice(0, MOST_SHOWN);
  }
}
