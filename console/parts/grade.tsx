import { Link } from 'react-router';
import type { Case } from '../../schemas/api/accuracy.ts';
import type { Grade } from '../../schemas/grades.ts';
import { keyed } from './keyed.ts';
import { Lamp, When } from './marks.tsx';
import { type Tone, traceUrl } from './vocabulary.ts';

export const GRADES: Record<Grade, { label: string; tone: Tone }> = {
  right: { label: 'Right', tone: 'good' },
  wrong: { label: 'Wrong', tone: 'bad' },
  unknown: { label: 'Unknown', tone: 'quiet' },
};

export const verdictLabel = (verdict: string): string => verdict.replaceAll('_', ' ');

export const GradeLamp = ({ grade }: { grade: Grade }) => (
  <Lamp tone={GRADES[grade].tone}>{GRADES[grade].label}</Lamp>
);

/** Why an answer has its grade: its marks and scores, oldest first. */
export const Grounds = ({ of: { grade, why, grounds } }: { of: Case }) => (
  <ul className="grounds">
    {keyed(grounds).map(([key, { why, note, evidence, time }]) => (
      <li key={key}>
        {why} {note && <q>{note}</q>}{' '}
        {evidence && <Link to={traceUrl(evidence.trace_id)}>{evidence.title}</Link>}{' '}
        <span className="muted">
          <When time={time} />
        </span>
      </li>
    ))}
    {grade === 'unknown' && <li className="muted">{why}</li>}
  </ul>
);
