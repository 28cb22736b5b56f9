import { Server } from 'lucide-react';
import { Link } from 'react-router';
import type { Machines as Fleet, WorkerStatus } from '../../schemas/api/machines.ts';
import { PAGES } from '../../schemas/api/pages.ts';
import { counted } from '../../text/wording.ts';
import { useApi, useMe } from '../api/queries.ts';
import { Lamp, Tag } from '../parts/marks.tsx';
import { Meter } from '../parts/meter.tsx';
import { Card, PageHeader, Table } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';

const Name = ({ of: { host, id } }: { of: { host: string; id: string } }) => (
  <>
    <strong>{host}</strong>{' '}
    <span className="muted commit" title={id}>
      {id.slice(-8)}
    </span>
  </>
);

function Hubs({ hubs }: Pick<Fleet, 'hubs'>) {
  const owned = hubs.reduce((sum, { projects }) => sum + projects.length, 0);
  return (
    <Card title="Hubs" aside={`${counted(owned, 'project')} on ${counted(hubs.length, 'hub')}`}>
      <Table columns={['Hub', 'Share', 'Backlog', 'State']}>
        {hubs.map((hub) => (
          <tr key={hub.id}>
            <td className="main">
              <Name of={hub} /> {hub.leads && <Tag tone="info">leads</Tag>}
              <div className="tags owned">
                {hub.projects.map((project) => (
                  <Link key={project} to={`${PAGES.overview}?${new URLSearchParams({ project })}`}>
                    <Tag>{project}</Tag>
                  </Link>
                ))}
              </div>
            </td>
            <td>
              <Meter tone="info" share={hub.projects.length / owned} />
              {hub.projects.length} of {counted(owned, 'project')}
            </td>
            <td className="muted">
              {hub.backlog > 0 ? `${hub.backlog.toLocaleString('en')} to do` : 'No backlog'}
            </td>
            <td>{hub.leaving ? <Lamp tone="warn">Leaving</Lamp> : <Lamp tone="good">Running</Lamp>}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function WorkerState({ worker: { leaving, busy, version } }: { worker: WorkerStatus }) {
  const own = useMe().data?.version ?? version;
  if (leaving) return <Lamp tone="warn">Leaving</Lamp>;
  if (version !== own) return <Lamp tone="bad">Needs version {own}</Lamp>;
  return busy > 0 ? <Lamp tone="busy">Busy</Lamp> : <Lamp tone="good">Idle</Lamp>;
}

function Pool({ name, workers }: { name: string; workers: WorkerStatus[] }) {
  return (
    <Card title={`Workers of ${name}`} aside={counted(workers.length, 'worker')}>
      {workers.every(({ leaving }) => leaving) && (
        <p className="notice bad">
          <span>
            None takes work, so no tests can run here. Start one with <code>signalbox worker</code>.
          </span>
        </p>
      )}
      {workers.length > 0 && (
        <Table columns={['Worker', 'Sandboxes', 'Version', 'State']}>
          {workers.map((worker) => (
            <tr key={worker.id}>
              <td className="main">
                <Name of={worker} />
              </td>
              <td>
                <Meter tone="busy" share={worker.busy / worker.slots} />
                {worker.busy} of {counted(worker.slots, 'slot')} in use
              </td>
              <td className="muted">{worker.version}</td>
              <td>
                <WorkerState worker={worker} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

export function Machines() {
  const fleet = useApi<Fleet>('/api/machines');
  return (
    <>
      <PageHeader
        title="Hubs and workers"
        lead="Each project's runs and replies are done by one hub. The one that leads also seals the journal."
      />
      <Loaded query={fleet}>
        {({ hubs, pools, workers }) => (
          <>
            <Hubs hubs={hubs} />
            {pools.map((name) => (
              <Pool key={name} name={name} workers={workers.filter(({ pool }) => pool === name)} />
            ))}
            {pools.length === 0 && (
              <Empty title="No workers" Icon={Server}>
                Sandboxes run on the hubs' own machines. To run them elsewhere, name a pool under{' '}
                <code>workers</code> in the config.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
