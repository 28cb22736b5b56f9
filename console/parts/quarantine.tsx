import type { QuarantinedTest } from '../../schemas/api/gate.ts';
import { counted } from '../../text/wording.ts';
import { Lamp, Outside, When } from './marks.tsx';

export function QuarantineState({ test: { ended, expires, clean_runs } }: { test: QuarantinedTest }) {
  return (
    <>
      <Lamp tone={ended ? 'quiet' : 'warn'}>
        <span>
          {ended ? 'Ended' : 'In quarantine, expires'} <When time={ended?.time ?? expires} />
        </span>
      </Lamp>
      <p className="muted">
        {ended ? `Because ${ended.why}` : `${counted(clean_runs, 'clean run')} in a row`}
      </p>
    </>
  );
}

export const Grounds = ({ test: { by, since, reason, owners, ticket_url } }: { test: QuarantinedTest }) => (
  <p className="reasoned">
    {reason}{' '}
    <span className="muted">
      By {by ?? 'evidence'}, <When time={since} />
      {owners.length > 0 && ` · Owned by ${owners.join(', ')}`}
      {ticket_url && (
        <>
          {' · '}
          <Outside url={ticket_url}>Ticket</Outside>
        </>
      )}
    </span>
  </p>
);
