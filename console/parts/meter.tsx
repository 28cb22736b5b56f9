import type { Tone } from './vocabulary.ts';

/** `share` is from 0 to 1. Say the figure beside it. */
export const Meter = ({ tone, share }: { tone: Tone; share: number }) => (
  <div className={`meter ${tone}`}>
    <span className="level" style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
  </div>
);
