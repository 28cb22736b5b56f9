import type { Evidence } from '../../../schemas/report.ts';
import { fullTime } from '../../parts/format.ts';

/** With as many digits as it takes to tell the two apart, such as 0.9995 and 0.9991. */
function labelsFor(low: number, high: number): string[] {
  const digits = Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) + 2;
  const { format } = new Intl.NumberFormat('en', {
    notation: 'compact',
    maximumSignificantDigits: Number.isFinite(digits) ? Math.min(10, Math.max(3, digits)) : 4,
  });
  return [format(low), format(high)];
}

/** `series` is epoch seconds and values, oldest first. The axis spans just its values, and both its ends are written out. */
export function Plot({ series, marks = [] }: { series: [number, number][]; marks?: Evidence['marks'] }) {
  const [first, last] = [series[0]?.[0] ?? 0, series.at(-1)?.[0] ?? 0];
  const high = series.reduce((most, [, value]) => Math.max(most, value), Number.NEGATIVE_INFINITY);
  const low = series.reduce((least, [, value]) => Math.min(least, value), high);
  const [lowest, highest] = labelsFor(low, high);
  const x = (time: number) => (100 * (time - first)) / (last - first || 1);
  const y = (value: number) => (high === low ? 50 : (100 * (high - value)) / (high - low));
  const points = series.map(([time, value]) => `${x(time)},${y(value)}`).join(' ');
  const shown = marks.filter(({ time }) => time >= first && time <= last);
  return (
    <div className="chart plot">
      <span>{highest}</span>
      <svg role="img" aria-label={`From ${lowest} to ${highest}`}>
        <svg className="curve" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 ${points} 100,100`} />
          <polyline points={points} />
        </svg>
        {shown.map(({ time, label }, index) => (
          <g key={`${time} ${label}`}>
            <line x1={`${x(time)}%`} x2={`${x(time)}%`} y1="0" y2="100%" />
            {/* Marks are often minutes apart, so each number has a height of its own. */}
            <text x={`${x(time)}%`} y={12 + 14 * (index % 7)} dx="-3" textAnchor="end">
              {index + 1}
            </text>
          </g>
        ))}
      </svg>
      <span>{lowest}</span>
      <div className="ends">
        <span>{fullTime(first * 1000)}</span>
        <span>{fullTime(last * 1000)}</span>
      </div>
      {shown.length > 0 && (
        <ol>
          {shown.map(({ time, label }) => (
            <li key={`${time} ${label}`}>{label}</li>
          ))}
        </ol>
      )}
    </div>
  );
}
