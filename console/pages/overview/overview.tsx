import { Hand, MailWarning } from 'lucide-react';
import { Link } from 'react-router';
import type { Overview as Sums } from '../../../schemas/api/console.ts';
import { PAGES, PERIODS } from '../../../schemas/api/pages.ts';
import { counted } from '../../../text/wording.ts';
import { LIVE_MS, useApi, useMay } from '../../api/queries.ts';
import { Figure } from '../../parts/figure.tsx';
import { ProjectFilter, useFilter } from '../../parts/filters.tsx';
import { compact, duration } from '../../parts/format.ts';
import { PageHeader } from '../../parts/page.tsx';
import { Loaded } from '../../parts/states.tsx';
import { Activity, totalOf } from './activity.tsx';
import { FirstWebhook } from './first-webhook.tsx';
import { LatestStory, LatestTraces } from './latest.tsx';

function NeedsAPerson({ sums: { approvals, dead_letters } }: { sums: Sums }) {
  const mayApprove = useMay('develop');
  if (approvals + dead_letters === 0) return null;
  return (
    <section className="pair" aria-label="Needs a person">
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

export function Overview() {
  const [project] = useFilter('project');
  const [chosen, setPeriod] = useFilter('period');
  const period = chosen || '24h';
  const sums = useApi<Sums>(
    '/api/overview',
    { project, period },
    { everyMs: (latest) => (latest?.has_events ? 15_000 : LIVE_MS) },
  );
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
      <Loaded query={sums}>
        {(data) =>
          data.has_events ? (
            <>
              <NeedsAPerson sums={data} />
              <Figures sums={data} />
              <LatestStory project={project} />
              <Activity sums={data} project={project} />
              <LatestTraces project={project} />
            </>
          ) : (
            <FirstWebhook hooks={data.hooks} />
          )
        }
      </Loaded>
    </>
  );
}
