import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import type { DeadLetter } from '../../schemas/api/traces.ts';
import { useApi } from '../api/queries.ts';
import { useProgress } from '../api/traces.ts';
import { Dismiss, Retry } from '../parts/dead-letter-buttons.tsx';
import { useKept } from '../parts/kept.ts';
import { When } from '../parts/marks.tsx';
import { PageHeader, Table } from '../parts/page.tsx';
import { Empty, Loaded, Standing } from '../parts/states.tsx';
import { again, describeTask, TASK_STATES, TaskText } from '../parts/task.tsx';
import { TraceLink } from '../parts/trace-link.tsx';

/** What has become of one that has left the list. */
function Afterwards({ letter }: { letter: DeadLetter }) {
  const task = useProgress(letter.trace_id)?.tasks.find(({ name }) => name === letter.task);
  if (!task) return <Standing tone="quiet">It has left the list.</Standing>;
  return (
    <Standing tone={TASK_STATES[task.state].tone}>
      <TaskText subject="It" task={task} />
    </Standing>
  );
}

function Row({ letter, isGone }: { letter: DeadLetter; isGone: boolean }) {
  const { trace_id, task, reason, project, time, retries } = letter;
  // Another reason could take more lines, and move the rows below.
  const [firstReason] = useState(reason);
  return (
    <tr>
      <td className="main">
        <TraceLink id={trace_id} />
        <p className="reason">
          {describeTask(task)} failed. {firstReason}
        </p>
        {isGone ? (
          <Afterwards letter={letter} />
        ) : (
          <Standing tone="bad">
            {retries > 0 ? `Given up ${again(retries)},` : 'Given up'} <When time={time} />
            {reason !== firstReason && `: ${reason}`}
          </Standing>
        )}
      </td>
      <td className="muted">{project}</td>
      <td className="end">
        <Retry trace_id={trace_id} task={task} disabled={isGone} />{' '}
        <Dismiss trace_id={trace_id} task={task} disabled={isGone} />
      </td>
    </tr>
  );
}

/** Rows keep their places, so those that come later wait for `onRenew`. */
function Letters({ letters, onRenew }: { letters: DeadLetter[]; onRenew(): void }) {
  const kept = useKept(letters, ({ trace_id, task }) => `${trace_id} ${task}`);
  const [shown, setShown] = useState(0);
  if (shown === 0 && kept.length > 0) setShown(kept.length);
  const later = kept.slice(shown).filter(({ isGone }) => !isGone).length;
  if (kept.length === 0)
    return (
      <Empty title="No dead letters" Icon={CircleCheck}>
        Work that fails is tried again by itself. Only what keeps failing ends up here.
      </Empty>
    );
  return (
    <>
      <div className="card flush">
        <Table columns={['Event', 'Project', '']}>
          {kept.slice(0, shown).map(({ key, item, isGone }) => (
            <Row key={key} letter={item} isGone={isGone} />
          ))}
        </Table>
      </div>
      {later > 0 && (
        <button type="button" className="floating primary" onClick={onRenew}>
          Show {later} more
        </button>
      )}
    </>
  );
}

export function DeadLetters() {
  const list = useApi<{ total: number; dead_letters: DeadLetter[] }>('/api/dead-letters', {}, { gcTime: 0 });
  const [edition, setEdition] = useState(0);
  const total = list.data?.total ?? 0;
  return (
    <>
      <PageHeader
        title="Dead letters"
        lead="Runs and replies that were given up. Mend the cause and retry, or dismiss what can never succeed."
      >
        <Retry trace_id="all" label={total > 1 ? `Retry all ${total}` : 'Retry all'} disabled={total === 0} />
      </PageHeader>
      <Loaded query={list}>
        {({ dead_letters }) => (
          <>
            <Letters key={edition} letters={dead_letters} onRenew={() => setEdition(edition + 1)} />
            {total > dead_letters.length && (
              <p className="muted">
                These are the newest {dead_letters.length} of {total}.
              </p>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
