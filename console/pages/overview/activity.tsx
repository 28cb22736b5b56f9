import { Link } from 'react-router';
import type { OutcomeCounts, Overview } from '../../../schemas/api/console.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import { counted } from '../../../text/wording.ts';
import { clockTime, compact, dayOf, duration, fullTime } from '../../parts/format.ts';
import { Lamp } from '../../parts/marks.tsx';
import { Card } from '../../parts/page.tsx';
import { entriesOf, OUTCOMES } from '../../parts/vocabulary.ts';

const DAY_MS = 86_400_000;
const TICKS = 5;

export const totalOf = (counts: OutcomeCounts): number => Object.values(counts).reduce((a, b) => a + b, 0);

const partsOf = (counts: OutcomeCounts) =>
  entriesOf(OUTCOMES)
    .map(([outcome, style]) => ({ outcome, ...style, count: counts[outcome] ?? 0 }))
    .filter(({ count }) => count > 0);

function Bar({ slot: { time, counts }, most }: { slot: Overview['slots'][number]; most: number }) {
  const parts = partsOf(counts);
  const lines = [fullTime(new Date(time)), ...parts.map(({ label, count }) => `${label}: ${count}`)];
  return (
    <div title={lines.join('\n')}>
      {parts.map(({ outcome, tone, count }) => (
        <span key={outcome} className={tone} style={{ height: `${(100 * count) / most}%` }} />
      ))}
    </div>
  );
}

export function Activity({
  sums: { slots, step_ms, counted_since },
  project,
}: {
  sums: Overview;
  project: string;
}) {
  const most = Math.max(1, ...slots.map(({ counts }) => totalOf(counts)));
  const totals: OutcomeCounts = {};
  for (const { outcome, count } of slots.flatMap(({ counts }) => partsOf(counts)))
    totals[outcome] = (totals[outcome] ?? 0) + count;
  const tickOf = slots.length * step_ms > DAY_MS ? dayOf : clockTime;
  const ticks = slots.filter((_, index) => index % Math.ceil(slots.length / TICKS) === 0);

  const legend = partsOf(totals).map(({ outcome, tone, label, count }) => (
    <Link
      key={outcome}
      to={`${PAGES.traces}?${new URLSearchParams({ outcome, ...(project && { project }) })}`}
    >
      <Lamp tone={tone}>
        {label} <strong>{compact(count)}</strong>
      </Lamp>
    </Link>
  ));

  return (
    <Card title="Events over time" aside={legend}>
      <div className="chart">
        <span>
          {compact(most)} in {duration(step_ms)}
        </span>
        <div className="bars" role="img" aria-label={`${counted(totalOf(totals), 'event')} in this period`}>
          {slots.map((slot) => (
            <Bar key={slot.time} slot={slot} most={most} />
          ))}
        </div>
        <div className="ticks">
          {ticks.map((tick) => (
            <span
              className="tick"
              key={tick.time}
              style={{ left: `${(100 * slots.indexOf(tick)) / slots.length}%` }}
            >
              {tickOf(new Date(tick.time))}
            </span>
          ))}
        </div>
      </div>
      {counted_since && (
        <p className="muted">
          This period is too busy to count whole. The figures begin at {fullTime(new Date(counted_since))}.
        </p>
      )}
    </Card>
  );
}
