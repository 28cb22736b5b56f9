import type { Decision } from '../../schemas/api/approvals.ts';
import { Outside } from './marks.tsx';
import type { Tone } from './vocabulary.ts';

const CALLS: Record<Decision['call'], [words: string, Tone]> = {
  pending: ['The call is still to be made.', 'busy'],
  made: ['The call was made.', 'good'],
  failed: ['The call failed.', 'bad'],
  not_made: ['The call was not made.', 'quiet'],
  unknown: ['The call was begun, but its outcome is unknown.', 'warn'],
};

export const toneOf = ({ call }: Decision): Tone => CALLS[call][1];

function headlineOf({ decision, user }: Decision, isLate: boolean): string {
  if (decision === 'expired') return 'Nobody decided in time';
  if (decision === 'withdrawn') return 'Withdrawn';
  if (isLate) return `Already ${decision} by ${user}`;
  return `${decision === 'approved' ? 'Approved' : 'Rejected'} by ${user}`;
}

/** `isLate` if the reader was about to decide it too. */
export function DecisionText({ of, isLate = false }: { of: Decision; isLate?: boolean }) {
  const { call, pull_request: opened, note } = of;
  return (
    <span>
      <strong>{headlineOf(of, isLate)}.</strong>{' '}
      {opened ? <Outside url={opened.url}>Opened pull request #{opened.number}</Outside> : CALLS[call][0]}
      {note && (
        <>
          {' '}
          <q>{note}</q>
        </>
      )}
    </span>
  );
}
