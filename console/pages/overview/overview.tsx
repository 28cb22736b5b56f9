import { BotOff, Hand, MailWarning } from 'lucide-react';
import { Link } from 'react-router';
import type { Overview as Sums } from '../../../schemas/api/console.ts';
import { PAGES, PERIODS } from '../../../schemas/api/pages.ts';
import { seesEverything } from '../../../schemas/api/roles.ts';
import { counted } from '../../../text/wording.ts';
import { useApi, useMay, useMe } from '../../api/queries.ts';
import { Figure } from '../../parts/figure.tsx';
import { ProjectFilter, useFilter } from '../../parts/filters.tsx';
import { compact, duration } from '../../parts/format.ts';
import { PageHeader } from '../../parts/page.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { Activity, totalOf } from './activity.tsx';
import { FirstWebhook } from './first-webhook.tsx';
import { LatestStory, LatestTraces } from './latest.tsx';

const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Agents that share a process go down together, for one reason. */
function AgentsDown({ agents_down: agents }: Pick<Sums, 'agents_down'>) {
  return [...new Set(agents.map(({ reason }) => reason))].map((reason) => {
    const names = agents.filter((agent) => agent.reason === reason).map(({ name }) => name);
    return (
      <Link key={reason} className="notice bad" to={PAGES.agents}>
        <BotOff /> {names.join(', ')} {names.length > 1 ? 'are' : 'is'} down: {reason}
      </Link>
    );
  });
}

function NeedsAPerson({ sums: { approvals, dead_letters, agents_down } }: { sums: Sums }) {
  const mayApprove = useMay('develop');
  if (approvals + dead_letters + agents_down.length === 0) return null;
  return (
    <section className="pair" aria-label="Needs a person">
      <AgentsDown agents_down={agents_down} />
      {approvals > 0 && (
        <Link className="notice warn" to={mayApprove ? PAGES.approvals : `${PAGES.traces}?outcome=waiting`}>
          <Hand /> {counted(approvals, 'call waits', 'calls wait')} for approval
        </Link>
      )}
      {dead_letters > 0 && (
        <Link className="notice bad" to={PAGES.deadLetters}>
          <MailWarning /> {counted(dead_letters, 'dead letter needs', 'dead letters need')} a look
        </Link>
      )}
    </section>
  );
}

function Figures({ sums: { slots, reply_ms, backlog, spending } }: { sums: Sums }) {
  const events = slots.reduce((sum, { counts }) => sum + totalOf(counts), 0);
  const replied = slots.reduce((sum, { counts }) => sum + (counts.replied ?? 0), 0);
  const [spender] = spending;
  return (
    <dl className="figures">
      <Figure label="Events" value={compact(events)} note={`${compact(replied)} got a reply`} />
      <Figure
        label="Time to reply"
        value={reply_ms ? duration(reply_ms.median) : '–'}
        note={reply_ms ? `Median; 95% within ${duration(reply_ms.p95)}` : 'No replies in this period'}
      />
      <Figure label="Backlog" value={compact(backlog)} note="Runs and replies to do now" />
      <Figure
        label="Model tokens today"
        value={compact(spending.reduce((sum, { tokens }) => sum + tokens, 0))}
        note={
          spender
            ? `${spender.project ?? 'No project'}: ${compact(spender.tokens)} of ${compact(spender.budget)}`
            : 'No model was called'
        }
      />
    </dl>
  );
}

function NoEvents({ project, hooks }: { project: string } & Pick<Sums, 'hooks'>) {
  const me = useMe().data;
  if (!me) return null;
  // Only someone who sees everything can tell that no webhook has ever come.
  if (!project && seesEverything(me)) return <FirstWebhook hooks={hooks} />;
  return (
    <Empty title={`No events in ${project || 'your projects'}`}>
      An event belongs to the project whose repository, job, Jira key or alert labels it has.{' '}
      {project && <Link to={PAGES.overview}>Show all projects</Link>}
    </Empty>
  );
}

export function Overview() {
  const [project] = useFilter('project');
  const [chosen, setPeriod] = useFilter('period');
  const period = chosen || '24h';
  const sums = useApi<Sums>('/api/overview', { project, period, zone });
  return (
    <>
      <PageHeader title="Overview">
        <ProjectFilter />
        <fieldset className="segments" aria-label="Period">
          {PERIODS.map((each) => (
            <button key={each} type="button" aria-pressed={each === period} onClick={() => setPeriod(each)}>
              {each}
            </button>
          ))}
        </fieldset>
      </PageHeader>
      {sums.data && <NeedsAPerson sums={sums.data} />}
      <Loaded query={sums}>
        {(data) =>
          data.has_events ? (
            <>
              <Figures sums={data} />
              <LatestStory project={project} />
              <Activity sums={data} project={project} />
              <LatestTraces project={project} />
            </>
          ) : (
            <NoEvents project={project} hooks={data.hooks} />
          )
        }
      </Loaded>
    </>
  );
}
