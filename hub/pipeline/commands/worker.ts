import { now, ofKind, type RecordOf } from '../../../schemas/records.ts';
import type { Worker } from '../../queue/scheduler.ts';
import { failed, forADay, nextStep, skipped } from '../../queue/steps.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Entry } from '../../store/journal/journal.ts';
import type { Answer, Answers } from './answers.ts';
import { commandsOf, type Parts } from './commands.ts';
import { Declined, type Order } from './order.ts';

const HELP = '/signalbox help';

interface Outcome {
  step: Entry;
  answer?: Omit<Answer, 'thread'>;
}

const done = (task: TraceTask, user: string, action: string) =>
  nextStep(task, { state: 'done' }, [{ kind: 'action', time: now(), user, action }]);

/** Carries out `/signalbox` comments, one at a time for each connection. */
export class CommandWorker implements Worker {
  constructor(
    private readonly parts: Parts,
    private readonly answers: Answers,
  ) {}

  groupOf = ({ target }: TraceTask) => target;

  concurrency = () => 1;

  async perform(task: TraceTask, signal: AbortSignal): Promise<Entry> {
    const { setup, journal } = this.parts;
    try {
      const [record] = ofKind(await journal.read(task.trace, ['action']), 'action');
      if (!record?.address) return skipped(task, 'the command is no longer in the journal');
      const { user, address, target: argument = '', comment } = record;
      const thread = { connection: setup.connectionName(task.target), address };
      const place = { order: comment?.time ? Date.parse(comment.time) : 0, arrival: comment?.id ?? 0 };
      const project = setup.project(task.project);
      const order = { trace: task.trace, user, argument, thread, place, project, signal };

      const { step, answer } = await this.#carryOut(task, record, order);
      // Only what had no effect is answered, so the whole can be tried again.
      const receipt = answer && (await this.answers.give({ ...answer, thread }, task, signal));
      return receipt ? { ...step, records: [...step.records, receipt] } : step;
    } catch (error) {
      signal.throwIfAborted();
      return failed(task, error, forADay, setup.redact);
    }
  }

  async #carryOut(task: TraceTask, { action }: RecordOf<'action'>, order: Order): Promise<Outcome> {
    const byName = commandsOf(this.parts);
    const commands = [...byName.values()];
    if (await this.#isStranger(order)) {
      const title = 'Only people who may push to this repository can give commands';
      const step = skipped(task, `${order.user} may not push to the repository`);
      return { step, answer: { title, commands, isToStranger: true } };
    }
    if (action === HELP) {
      const step = done(task, order.user, 'asked for the commands');
      return { step, answer: { title: 'What Signalbox can do here', commands, isToStranger: false } };
    }
    const command = byName.get(action);
    if (!command) {
      const step = skipped(task, `the commands are ${[...byName.keys(), HELP].join(', ')}`);
      return { step, answer: { title: 'There is no such command', commands, isToStranger: false } };
    }

    try {
      const outcome = await command.obey(order);
      return {
        step: 'done' in outcome ? done(task, order.user, outcome.done) : skipped(task, outcome.overtaken),
      };
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      const title = `\`${action}\` was not obeyed: ${error.message}`;
      return { step: skipped(task, error.message), answer: { title, commands: [], isToStranger: false } };
    }
  }

  /** Anyone can comment on a public pull request. A ticket system's adapter passes on only its staff's commands. */
  async #isStranger({ user, thread: { connection, address }, signal }: Order): Promise<boolean> {
    if (address.kind !== 'pull_request') return false;
    return !(await this.parts.setup.connections.get(connection)?.isMaintainer?.(user, address, signal));
  }
}
