import { Pause, Play } from 'lucide-react';
import { may, seesEverything } from '../../schemas/api/roles.ts';
import type { AgentStatus, RouteStatus } from '../../schemas/api/routes.ts';
import { counted } from '../../text/wording.ts';
import { useApi, useMe } from '../api/queries.ts';
import { ActionButton } from '../parts/action-button.tsx';
import { duration } from '../parts/format.ts';
import { Lamp, Tag } from '../parts/marks.tsx';
import { Card, PageHeader, Table } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';

function RouteState({ route, agent }: { route: RouteStatus; agent: AgentStatus | undefined }) {
  if (route.paused) return <Lamp tone="warn">Paused</Lamp>;
  if (agent?.grant?.refusal) return <Lamp tone="bad">Agent refused</Lamp>;
  return agent?.down ? <Lamp tone="bad">Agent down</Lamp> : <Lamp tone="good">Running</Lamp>;
}

function Route({ route, agents }: { route: RouteStatus; agents: AgentStatus[] }) {
  const { id, on, agent, reply, paused, dry_run, pending_runs, pending_replies } = route;
  const me = useMe().data;
  // A route that the config does not have is known only by its work.
  const way = [on.join(', '), agent, reply.join(', ') || (on.length > 0 && 'no reply')];
  const backlog = [
    pending_runs > 0 && counted(pending_runs, 'run'),
    pending_replies > 0 && counted(pending_replies, 'reply', 'replies'),
  ];
  return (
    <tr>
      <td className="main">
        <strong>{id}</strong> {dry_run && <Tag tone="warn">dry run</Tag>}
        <p className="muted">{way.filter(Boolean).join(' → ')}</p>
      </td>
      <td className="muted">{backlog.filter(Boolean).join(', ') || 'No backlog'}</td>
      <td>
        <RouteState route={route} agent={agents.find(({ name }) => name === agent)} />
      </td>
      <td className="end">
        {me && may(me, 'administer') && seesEverything(me) && (
          <ActionButton
            label={paused ? 'Resume' : 'Pause'}
            Icon={paused ? Play : Pause}
            path={`/api/routes/${encodeURIComponent(id)}/${paused ? 'resume' : 'pause'}`}
          />
        )}
      </td>
    </tr>
  );
}

function State({ agent: { replicas, grant, down }, runs }: { agent: AgentStatus; runs: number }) {
  if (grant?.refusal) return <Lamp tone="bad">Refused</Lamp>;
  if (down) return <Lamp tone="bad">Down</Lamp>;
  if (replicas === 0) return <Lamp tone="quiet">Starts when wanted</Lamp>;
  return (
    <Lamp tone={runs > 0 ? 'busy' : 'good'}>
      {runs > 0 ? `${counted(runs, 'run')} to do` : 'Idle'}, {counted(replicas, 'replica')}
    </Lamp>
  );
}

function Agent({ agent, routes }: { agent: AgentStatus; routes: RouteStatus[] }) {
  const { name, declaration, grant, down } = agent;
  const runs = routes.reduce((sum, route) => sum + (route.agent === name ? route.pending_runs : 0), 0);
  return (
    <Card title={name} aside={<State agent={agent} runs={runs} />}>
      {declaration?.description && <p className="muted">{declaration.description}</p>}
      {grant?.refusal && <p className="notice bad sentence">{grant.refusal}</p>}
      {down && (
        <p className="notice bad">
          <span className="sentence">{down}</span>
        </p>
      )}
      {declaration && grant ? (
        <dl className="fields">
          <div>
            <dt>Handles</dt>
            <dd>{declaration.handles.join(', ') || 'Requests only'}</dd>
          </div>
          <div>
            <dt>Granted</dt>
            <dd className="tags">
              {grant.supported.length === 0 && 'No tools'}
              {grant.supported.map((tool) => (
                <Tag key={tool}>{tool}</Tag>
              ))}
            </dd>
          </div>
          {grant.unsupported.length > 0 && (
            <div>
              <dt>Not granted</dt>
              <dd>
                {grant.unsupported.map(({ capability, reason }) => (
                  <p key={capability} className="muted">
                    <Tag tone="warn">{capability}</Tag> {reason}
                  </p>
                ))}
              </dd>
            </div>
          )}
          <div>
            <dt>Limits</dt>
            <dd>
              {grant.limits.concurrency} at once, each {duration(grant.limits.timeout_ms)} and{' '}
              {counted(grant.limits.calls_per_run, 'call')}
            </dd>
          </div>
          <div>
            <dt>Version</dt>
            <dd>{declaration.version}</dd>
          </div>
        </dl>
      ) : (
        <p className="muted">It has not yet said what it handles and needs.</p>
      )}
    </Card>
  );
}

export function Agents() {
  const status = useApi<{ routes: RouteStatus[]; agents: AgentStatus[] }>('/api/routes');
  return (
    <>
      <PageHeader
        title="Agents and routes"
        lead="A paused route still accepts events. Its runs and replies wait."
      />
      <Loaded query={status}>
        {({ routes, agents }) => (
          <>
            {routes.length > 0 && (
              <div className="card flush">
                <Table columns={['Route', 'Backlog', 'State', '']}>
                  {routes.map((route) => (
                    <Route key={route.id} route={route} agents={agents} />
                  ))}
                </Table>
              </div>
            )}
            <div className="pair">
              {agents
                .toSorted((a, b) => Number(!a.down) - Number(!b.down))
                .map((agent) => (
                  <Agent key={agent.name} agent={agent} routes={routes} />
                ))}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
