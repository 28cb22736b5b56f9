import { Shield, ShieldOff } from 'lucide-react';
import { type FormEvent, useState } from 'react';
import type { QuarantinedTest } from '../../../schemas/api/gate.ts';
import { useAction, useApi, useMay } from '../../api/queries.ts';
import { ActionButton } from '../../parts/action-button.tsx';
import { Card } from '../../parts/page.tsx';
import { Grounds, QuarantineState } from '../../parts/quarantine.tsx';
import { Failure } from '../../parts/states.tsx';
import type { ProjectTest } from '../../parts/test-link.tsx';

const PERIODS = { '1d': 'For a day', '7d': 'For a week', '30d': 'For 30 days' };

function Begin({ test: { project, class_name, name } }: { test: ProjectTest }) {
  const { mutate, isPending, error } = useAction('/api/quarantine');
  const [reason, setReason] = useState('');
  const [period, setPeriod] = useState('');
  function submit(event: FormEvent) {
    event.preventDefault();
    mutate({ project, test: `${class_name}.${name}`, reason, for: period || undefined });
  }
  return (
    <form className="row" onSubmit={submit}>
      <input
        className="grow"
        aria-label="Reason"
        placeholder="Why should it not block merges?"
        required
        maxLength={500}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
      <select aria-label="For how long" value={period} onChange={({ target }) => setPeriod(target.value)}>
        <option value="">For the usual time</option>
        {Object.entries(PERIODS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <button type="submit" disabled={isPending}>
        <Shield /> Quarantine
      </button>
      <Failure error={error} />
    </form>
  );
}

/** For a test of a project that has a gate. Only one that has failed can be put in quarantine. */
export function TestQuarantine({ test, hasFailed }: { test: ProjectTest; hasFailed: boolean }) {
  const mayDevelop = useMay('develop');
  const { data } = useApi<{ tests: QuarantinedTest[] }>(
    '/api/quarantine',
    { project: test.project },
    { everyMs: 15_000 },
  );
  const entry = data?.tests.find(
    ({ class_name, name }) => class_name === test.class_name && name === test.name,
  );
  const isHeld = entry !== undefined && !entry.ended;
  const mayBegin = mayDevelop && hasFailed && !isHeld;
  if (!data || !(entry || mayBegin)) return null;

  const ending = isHeld && mayDevelop && (
    <ActionButton
      label="End quarantine"
      Icon={ShieldOff}
      path="/api/quarantine/end"
      body={{ project: entry.project, test: entry.id }}
    />
  );
  return (
    <Card title="Quarantine" aside={ending}>
      {entry ? (
        <div>
          <QuarantineState test={entry} />
          <Grounds test={entry} />
        </div>
      ) : (
        <p className="muted">In quarantine it still runs, but blocks only a change that touches it.</p>
      )}
      {mayBegin && <Begin test={test} />}
    </Card>
  );
}
