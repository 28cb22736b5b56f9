import type { TaskStatus } from '../../schemas/api/traces.ts';
import { counted } from '../../text/wording.ts';
import { clockTime, fullTime } from './format.ts';
import type { Tone } from './vocabulary.ts';

export function describeTask(name: string): string {
  const [kind, route, connection] = name.split(':');
  if (kind === 'run') return `The run of ${route}`;
  if (kind === 'status') return `The commit status of ${route}`;
  if (kind === 'storm') return `The reply about a storm to ${connection}`;
  return connection ? `The reply of ${route} to ${connection}` : name;
}

export const TASK_STATES: Record<TaskStatus['state'], { words: string; tone: Tone }> = {
  pending: { words: 'is in the queue or under way', tone: 'busy' },
  paused: { words: 'waits, because its route is paused', tone: 'warn' },
  held: { words: 'is held back', tone: 'warn' },
  failing: { words: 'is failing', tone: 'bad' },
  waiting: { words: 'waits for approval', tone: 'warn' },
  done: { words: 'has succeeded', tone: 'good' },
  skipped: { words: 'was skipped', tone: 'quiet' },
  dead: { words: 'was given up', tone: 'bad' },
};

export const again = (retries: number) => `again after ${counted(retries, 'retry', 'retries')}`;

export const TaskText = ({
  subject,
  task: { state, reason, retries, until },
}: {
  subject: string;
  task: TaskStatus;
}) => (
  <span>
    {subject} {TASK_STATES[state].words}
    {!!retries && ` ${again(retries)}`}
    {until && (
      <>
        {' '}
        (next try at{' '}
        <time dateTime={until} title={fullTime(new Date(until))}>
          {clockTime(new Date(until))}
        </time>
        )
      </>
    )}
    {reason ? `: ${reason}` : '.'}
  </span>
);

export const TaskNotice = ({ task }: { task: TaskStatus }) => (
  <p className={`notice ${TASK_STATES[task.state].tone}`}>
    <TaskText subject={describeTask(task.name)} task={task} />
  </p>
);
