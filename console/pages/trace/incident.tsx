import { Network } from 'lucide-react';
import { useOutletContext } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import type { Explanation, IncidentWorkings, ServiceFinding } from '../../../schemas/workings.ts';
import { counted } from '../../../text/wording.ts';
import { keyed } from '../../parts/keyed.ts';
import { Lamp, Tag } from '../../parts/marks.tsx';
import { Card } from '../../parts/page.tsx';
import { Prose } from '../../parts/prose.tsx';
import { Empty } from '../../parts/states.tsx';
import type { Tone } from '../../parts/vocabulary.ts';

const METRICS: Record<ServiceFinding['state'], { label: string; tone: Tone }> = {
  shifted: { label: 'Its metrics shifted', tone: 'bad' },
  steady: { label: 'No clear shift', tone: 'good' },
  'not seen': { label: 'No metrics of its health', tone: 'quiet' },
};

/** The most telling first. */
const FINDINGS: Record<Explanation['state'], Tone> = {
  likely: 'bad',
  found: 'bad',
  possible: 'warn',
  unlikely: 'info',
  'ruled out': 'good',
  'not seen': 'quiet',
};
const rankOf = ({ state }: Explanation) => Object.keys(FINDINGS).indexOf(state);

export const incidentsIn = ({ reports }: TraceSteps): IncidentWorkings[] =>
  reports.flatMap(({ report }) => report?.workings?.incidents ?? []);

function Callees({ of, incident }: { of?: string; incident: IncidentWorkings }) {
  const { services, weighed } = incident;
  const callees = services.filter(({ caller }) => caller === of);
  if (callees.length === 0) return null;
  return (
    <ul>
      {callees.map(({ name, caller, state, signs }) => {
        const isAlerting = name === services[0]?.name;
        return (
          <li key={name}>
            <div className="service">
              <Lamp tone={METRICS[state].tone}>
                <strong>{name}</strong>
              </Lamp>{' '}
              {isAlerting && <Tag tone="warn">alerts</Tag>}{' '}
              {!isAlerting && caller === undefined && <Tag>not known to be called</Tag>}{' '}
              {weighed.some(({ service }) => service === name) && <Tag tone="info">weighed</Tag>}
              <p className="muted sentence">{signs.join('; ') || METRICS[state].label}</p>
            </div>
            <Callees of={name} incident={incident} />
          </li>
        );
      })}
    </ul>
  );
}

function Services({ incident }: { incident: IncidentWorkings }) {
  const { services, services_left_out } = incident;
  return (
    <Card title="Services" aside={services.length > 1 && 'Each is under one that calls it'}>
      {services.length === 0 ? (
        <p className="muted">
          The trouble was not followed to other services: no metrics could be read, or the alert is about a
          resource such as a disk.
        </p>
      ) : (
        <div className="services">
          <Callees incident={incident} />
        </div>
      )}
      {services_left_out > 0 && <p className="muted">And {counted(services_left_out, 'further service')}.</p>}
    </Card>
  );
}

function Weighing({
  of: { service, explanations },
  isSetAside,
}: {
  of: IncidentWorkings['weighed'][number];
  isSetAside: boolean;
}) {
  return (
    <Card
      title={service ? `Explanations for ${service}` : 'Explanations'}
      aside={isSetAside && 'The answer does not rest on these'}
    >
      <dl className="explanations">
        {explanations
          .toSorted((a, b) => rankOf(a) - rankOf(b))
          .map(({ name, state, evidence }) => (
            <div key={name}>
              <dt className="sentence">{name}</dt>
              <dd>
                <Tag tone={FINDINGS[state]}>{state}</Tag>
              </dd>
              <dd className={FINDINGS[state] === 'bad' ? undefined : 'muted'}>
                <Prose text={evidence || 'Nothing could be read about it'} />
              </dd>
            </div>
          ))}
      </dl>
    </Card>
  );
}

export function TraceIncident() {
  const incidents = incidentsIn(useOutletContext<TraceSteps>());
  if (incidents.length === 0)
    return (
      <Empty title="No analysis to show" Icon={Network}>
        Once the agent <code>incident</code> has reported on an alert, this shows the services that it
        followed and the explanations that it weighed.
      </Empty>
    );
  return keyed(incidents).map(([key, incident]) => (
    <section key={key} className="stack" aria-label={incident.subject}>
      <p className="notice info">
        <span>
          <strong>{incident.subject}:</strong> <Prose text={incident.answer} />
        </span>
      </p>
      <div className="pair weighing">
        <Services incident={incident} />
        <div className="stack">
          {keyed(incident.weighed).map(([index, weighing]) => (
            <Weighing key={index} of={weighing} isSetAside={index > 0} />
          ))}
        </div>
      </div>
    </section>
  ));
}
