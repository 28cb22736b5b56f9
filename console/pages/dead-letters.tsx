import { CircleCheck } from 'lucide-react';
import type { DeadLetter } from '../../schemas/api/traces.ts';
import { useApi } from '../api/queries.ts';
import { Dismiss } from '../parts/dismiss.tsx';
import { When } from '../parts/marks.tsx';
import { PageHeader, Table } from '../parts/page.tsx';
import { Retry } from '../parts/retry.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { TraceLink } from '../parts/trace-link.tsx';

function describeTask(task: string): string {
  const [kind, route, connection] = task.split(':');
  if (kind === 'reply') return `The reply of ${route} to ${connection}`;
  if (kind === 'storm') return `The reply about a storm to ${connection}`;
  return kind === 'run' ? `The run of ${route}` : task;
}

function Row({ letter: { trace_id, task, reason, project, time } }: { letter: DeadLetter }) {
  return (
    <tr>
      <td className="main">
        <TraceLink id={trace_id} />
        <p className="reason">
          {describeTask(task)} failed. {reason}
        </p>
      </td>
      <td className="muted">{project}</td>
      <td className="muted">
        <When time={time} />
      </td>
      <td className="end">
        <Retry trace_id={trace_id} task={task} /> <Dismiss trace_id={trace_id} task={task} />
      </td>
    </tr>
  );
}

export function DeadLetters() {
  const list = useApi<{ total: number; dead_letters: DeadLetter[] }>('/api/dead-letters');
  const total = list.data?.total ?? 0;
  return (
    <>
      <PageHeader
        title="Dead letters"
        lead="Runs and replies that were given up. Mend the cause and retry, or dismiss what can never succeed."
      >
        {total > 1 && <Retry trace_id="all" label={`Retry all ${total}`} />}
      </PageHeader>
      <Loaded query={list}>
        {({ dead_letters }) =>
          total === 0 ? (
            <Empty title="No dead letters" Icon={CircleCheck}>
              Work that fails is tried again by itself. Only what keeps failing ends up here.
            </Empty>
          ) : (
            <>
              <div className="card flush">
                <Table columns={['Event', 'Project', 'When', '']}>
                  {dead_letters.map((letter) => (
                    <Row key={letter.trace_id + letter.task} letter={letter} />
                  ))}
                </Table>
              </div>
              {total > dead_letters.length && (
                <p className="muted">
                  These are the newest {dead_letters.length} of {total}.
                </p>
              )}
            </>
          )
        }
      </Loaded>
    </>
  );
}
