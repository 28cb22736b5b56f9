import { useLayoutEffect, useRef } from 'react';
import { Link } from 'react-router';
import type { Chain } from '../../schemas/api/chains.ts';
import { essentialLinks, layOut, type Place } from './chain-layout.ts';
import { OutcomeLamp } from './marks.tsx';
import { TYPES, traceUrl } from './vocabulary.ts';

const NODE = { width: 226, height: 104 };
const GAP = { x: 36, y: 20 };

const cornerOf = ({ column, row }: Place) => ({
  left: column * (NODE.width + GAP.x),
  top: GAP.y + row * (NODE.height + GAP.y),
});

/** A link that skips columns runs in the gap above its row, so that it crosses no trace. */
function pathBetween(from: Place, to: Place): string {
  const [start, end] = [cornerOf(from), cornerOf(to)];
  const [x1, y1] = [start.left + NODE.width, start.top + NODE.height / 2];
  const [x2, y2] = [end.left, end.top + NODE.height / 2];
  const bend = (x: number, fromY: number, toY: number) =>
    `C ${x + GAP.x / 2} ${fromY} ${x + GAP.x / 2} ${toY} ${x + GAP.x} ${toY}`;
  if (to.column - from.column <= 1) return `M ${x1} ${y1} ${bend(x1, y1, y2)}`;
  const lane = Math.max(start.top, end.top) - GAP.y / 2;
  return `M ${x1} ${y1} ${bend(x1, y1, lane)} H ${x2 - GAP.x} ${bend(x2 - GAP.x, lane, y2)}`;
}

export function ChainGraph({ chain, current }: { chain: Pick<Chain, 'traces' | 'links'>; current: string }) {
  const places = layOut(chain);
  const placeOf = (id: string) => places.get(id) ?? { column: 0, row: 0 };
  const corners = [...places.values()].map(cornerOf);
  const width = Math.max(...corners.map(({ left }) => left)) + NODE.width;
  const height = Math.max(...corners.map(({ top }) => top)) + NODE.height + 4;

  const frame = useRef<HTMLDivElement>(null);
  const { left, top } = cornerOf(placeOf(current));
  // Only when its place or the frame's size changes, so that a refresh does not undo the reader's own scrolling.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([seen]) => {
      const { width = 0, height = 0 } = seen?.contentRect ?? {};
      seen?.target.scrollTo(left - (width - NODE.width) / 2, top - (height - NODE.height) / 2);
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [left, top]);

  return (
    <div className="chain" ref={frame}>
      <div className="canvas" style={{ width, height }}>
        <svg className="links" width={width} height={height} aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 6 6"
            refX="6"
            refY="3"
            markerWidth="4"
            markerHeight="4"
            orient="auto"
          >
            <polygon points="0,0 6,3 0,6" />
          </marker>
          {essentialLinks(chain).map(({ from, to, why }) => (
            <path markerEnd="url(#arrow)" key={from + to + why} d={pathBetween(placeOf(from), placeOf(to))} />
          ))}
        </svg>
        {chain.traces.map(({ trace_id, type, title, outcome }) => {
          const { Icon, label } = TYPES[type];
          return (
            <Link
              key={trace_id}
              to={traceUrl(trace_id)}
              title={title}
              aria-current={trace_id === current}
              style={{ ...cornerOf(placeOf(trace_id)), ...NODE }}
            >
              <span className="titled muted">
                <Icon />
                {label}
              </span>
              <strong>{title}</strong>
              <OutcomeLamp outcome={outcome} />
            </Link>
          );
        })}
      </div>
    </div>
  );
}
