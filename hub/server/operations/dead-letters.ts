import { z } from 'zod';
import { DeadLetter } from '../../../schemas/api/traces.ts';
import { NotFound } from '../../../schemas/errors.ts';
import { TraceId } from '../../../schemas/names.ts';
import { ofKind } from '../../../schemas/records.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import { nextStep, skipped } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Entry, Journal } from '../../store/journal/journal.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
}

export function deadLetters(parts: Parts): Feature {
  const { index, journal } = parts;

  async function describe({ trace, name, project, time }: TraceTask): Promise<DeadLetter> {
    const records = ofKind(await journal.read(trace, ['dead_letter']), 'dead_letter').filter(
      ({ task }) => task === name,
    );
    return {
      trace_id: trace,
      task: name,
      project,
      time: new Date(time).toISOString(),
      reason: records.at(-1)?.reason ?? '',
      retries: Math.max(0, records.length - 1),
    };
  }

  const list = operation({
    method: 'GET',
    path: '/dead-letters',
    summary: 'List the runs and replies that were given up, the last to be given up first',
    permission: 'view',
    input: z.object({ limit: z.coerce.number().int().min(1).max(1000).default(100) }),
    output: z.object({ total: z.int(), dead_letters: z.array(DeadLetter) }),
    async run({ limit }, principal) {
      const dead = index.tasks.inState('dead').filter(({ project }) => sees(principal, project));
      return {
        total: dead.length,
        dead_letters: await Promise.all(
          dead
            .sort((a, b) => b.time - a.time)
            .slice(0, limit)
            .map(describe),
        ),
      };
    },
  });

  const Choice = z.object({ trace_id: z.union([TraceId, z.literal('all')]), task: z.string().optional() });

  /** Gives how many took the step. One that someone else has just moved on does not count. */
  async function moveOn(
    { trace_id, task: name }: z.infer<typeof Choice>,
    principal: Principal,
    stepOf: (task: TraceTask) => Entry,
  ): Promise<number> {
    const tasks = trace_id === 'all' ? index.tasks.inState('dead') : index.tasks.ofTrace(trace_id);
    const dead = tasks.filter(
      (task) => task.state === 'dead' && (!name || task.name === name) && sees(principal, task.project),
    );
    if (dead.length === 0 && trace_id !== 'all') throw new NotFound(`trace ${trace_id} has no dead letter`);

    let moved = 0;
    for (const task of dead) if (!(await journal.appendAndIndex(stepOf(task))).duplicate) moved++;
    return moved;
  }

  const retry = operation({
    method: 'POST',
    path: '/dead-letters/retry',
    summary: "Try a trace's dead letters again, or all of them",
    permission: 'develop',
    input: Choice,
    output: z.object({ retried: z.int() }),
    run: async (choice, principal) => ({
      retried: await moveOn(choice, principal, (task) =>
        nextStep(task, { state: 'pending', failures: 0, since: Date.now() }, [
          actionRecord(principal, 'retry', task.name),
        ]),
      ),
    }),
  });

  const dismiss = operation({
    method: 'POST',
    path: '/dead-letters/dismiss',
    summary: "Give up a trace's dead letters for good, or all of them; the trace says who did",
    permission: 'develop',
    input: Choice.extend({ note: z.string().max(1000).optional() }),
    output: z.object({ dismissed: z.int() }),
    async run({ note, ...choice }, principal) {
      const reason = `dismissed by ${principal.name}${note ? `: ${parts.setup.redact(note)}` : ''}`;
      const dismissal = (task: TraceTask) => {
        const step = skipped({ ...task, ended: 'dismissed' }, reason);
        return { ...step, records: [actionRecord(principal, 'dismiss', task.name), ...step.records] };
      };
      return { dismissed: await moveOn(choice, principal, dismissal) };
    },
  });

  return { operations: [list, retry, dismiss] };
}
