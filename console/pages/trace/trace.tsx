import { LockKeyhole, LockKeyholeOpen } from 'lucide-react';
import { NavLink, Outlet, useParams } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import { useApi } from '../../api/queries.ts';
import { HubError } from '../../api/request.ts';
import { useProgress } from '../../api/traces.ts';
import { OutcomeLamp, Outside, Tag, When } from '../../parts/marks.tsx';
import { PageHeader } from '../../parts/page.tsx';
import { Loaded } from '../../parts/states.tsx';
import { TYPES, traceUrl } from '../../parts/vocabulary.ts';
import { NoSuchTrace } from '../not-found.tsx';
import { Actions } from './actions.tsx';
import { incidentsIn } from './incident.tsx';
import { proofsIn } from './proof.tsx';
import { References } from './references.tsx';
import { ReplayResult, useReplay } from './replay.tsx';

function Facts({ trace: { type, outcome, project, time, sealed, event } }: { trace: TraceSteps }) {
  const { Icon, label } = TYPES[type];
  return (
    <div className="row">
      <OutcomeLamp outcome={outcome} />
      <span className="titled">
        <Icon />
        <Outside url={event?.url}>{label}</Outside>
      </span>
      {project && <Tag>{project}</Tag>}
      {event?.asked_by && <span>asked for by {event.asked_by}</span>}
      <When time={time} />
      <span className="titled" title="A signed seal proves that its records are unchanged">
        {sealed ? <LockKeyhole /> : <LockKeyholeOpen />}
        {sealed ? 'Sealed' : 'Not yet sealed'}
      </span>
    </div>
  );
}

function Page({ trace }: { trace: TraceSteps }) {
  const replay = useReplay(trace.trace_id);
  return (
    <>
      <PageHeader title={trace.title || 'Trace'} lead={<Facts trace={trace} />}>
        <Actions trace={trace} replay={replay} />
      </PageHeader>
      <References trace={trace} />
      <ReplayResult replay={replay} />
      <nav className="tabs" aria-label="Trace">
        <NavLink to={traceUrl(trace.trace_id)} end preventScrollReset>
          Report and steps
        </NavLink>
        {proofsIn(trace).length > 0 && (
          <NavLink to="proof" preventScrollReset>
            Proof
          </NavLink>
        )}
        {incidentsIn(trace).length > 0 && (
          <NavLink to="causes" preventScrollReset>
            Services and causes
          </NavLink>
        )}
        <NavLink to="chain" preventScrollReset>
          Chain
        </NavLink>
      </nav>
      <Outlet context={trace} />
    </>
  );
}

export function Trace() {
  const { id = '' } = useParams();
  // Each look decrypts the whole trace, so a sealed one is asked for seldom, or when it has changed.
  const everyMs = (latest?: TraceSteps) => (latest?.sealed === false ? 1000 : 15_000);
  const version = useProgress(id)?.messages;
  const trace = useApi<TraceSteps>(`/api/traces/${encodeURIComponent(id)}/steps`, {}, { everyMs, version });
  if (!trace.data && trace.error instanceof HubError && [400, 404].includes(trace.error.status))
    return <NoSuchTrace />;
  return <Loaded query={trace}>{(data) => <Page key={id} trace={data} />}</Loaded>;
}
