import { Fragment } from 'react';
import { useOutletContext } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import type { TaskStatus } from '../../../schemas/api/traces.ts';
import { useMay } from '../../api/queries.ts';
import { useProgress } from '../../api/traces.ts';
import { ApprovalCards, useApprovals } from '../../parts/approval.tsx';
import { TaskNotice } from '../../parts/task.tsx';
import { FailedTests } from './failed-tests.tsx';
import { AnswerGrade } from './grade.tsx';
import { People } from './people.tsx';
import { PostedReportCard } from './report.tsx';
import { Waterfall } from './waterfall.tsx';

const HINDERED: TaskStatus['state'][] = ['paused', 'held', 'failing', 'dead'];

const isReplyOf = (route: string, task: TaskStatus) =>
  task.route === route && /^(reply|status):/.test(task.name);

function OwnApprovals({ id }: { id: string }) {
  const waiting = useApprovals().data?.approvals ?? [];
  return <ApprovalCards waiting={waiting.filter(({ trace_id }) => trace_id === id)} />;
}

export function TraceDetails() {
  const { trace_id, project, event, outcome, steps, reports } = useOutletContext<TraceSteps>();
  const tests = event?.tests?.failures.length ? event.tests : undefined;
  const mayApprove = useMay('develop');
  const work = steps.filter(({ kind }) => kind !== 'action' && kind !== 'grade');
  const tasks = useProgress(trace_id)?.tasks ?? [];
  // A report shows its own replies.
  const hindered = tasks.filter(
    (task) => HINDERED.includes(task.state) && !reports.some(({ route }) => isReplyOf(route, task)),
  );
  return (
    <>
      {outcome === 'erased' && (
        <p className="notice quiet">This trace was erased. Only the record of that remains.</p>
      )}
      {mayApprove && steps.some(({ kind }) => kind === 'approval_request') && <OwnApprovals id={trace_id} />}
      {hindered.map((task) => (
        <TaskNotice key={task.name} task={task} />
      ))}
      <div className="trace-details">
        {(reports.length > 0 || tests) && (
          <div className="stack">
            {reports.map((posted) => (
              <Fragment key={posted.route}>
                <PostedReportCard
                  posted={posted}
                  replies={tasks.filter((task) => isReplyOf(posted.route, task))}
                />
                {posted.report && <AnswerGrade id={trace_id} route={posted.route} />}
              </Fragment>
            ))}
            {tests && <FailedTests tests={tests} project={project} />}
          </div>
        )}
        <div className="stack">
          {work.length > 0 && <Waterfall id={trace_id} steps={work} />}
          <People id={trace_id} steps={steps} />
        </div>
      </div>
    </>
  );
}
