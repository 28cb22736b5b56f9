import { Refused } from '../../../schemas/errors.ts';
import type { Comments, Remark } from '../../../schemas/ports/reply.ts';
import { type Destination, now, type RecordOf } from '../../../schemas/records.ts';
import { Report } from '../../../schemas/report.ts';
import { composeReport } from '../../../text/compose.ts';
import { mutedThreads } from '../../policy/limits/mutes.ts';
import { HOUR, type Quotas } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Term } from '../../queue/ownership/term.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { type Conversation, ensureComment } from '../replies/converge.ts';
import { fitDocument } from '../replies/fit.ts';
import { markerOf, threadTable } from '../replies/thread-state.ts';
import type { Command } from './order.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
}

const PER_HOUR = { inThread: 10, toStrangersInThread: 1, toStrangersInProject: 10 };

export interface Answer {
  thread: Destination;
  /** It repeats nothing that the person wrote. */
  title: string;
  commands: Command[];
  isToStranger: boolean;
}

function ifRefused(error: unknown): undefined {
  if (error instanceof Refused) return undefined;
  throw error;
}

function reportOf({ title, commands, thread: { address } }: Answer): Report {
  const rows = commands
    .filter(({ threads }) => threads.some((kind) => kind === address.kind))
    .map(({ usage, effect }) => [`\`/signalbox ${usage}\``, effect]);
  const table = { columns: ['Comment', 'Effect'], rows };
  return Report.parse({ title, evidence: rows.length > 0 ? [{ title: 'Commands', table }] : [] });
}

/** Answers commands. A thread holds one answer to its maintainers and one to strangers, however many they write. */
export class Answers {
  constructor(
    private readonly parts: Parts,
    private readonly quotas: Quotas,
    private readonly term: Term,
  ) {}

  /** Gives the receipt, unless the answer was held back or cannot be posted. */
  async give(
    answer: Answer,
    task: TraceTask,
    signal: AbortSignal,
  ): Promise<RecordOf<'delivery'> | undefined> {
    const { setup, state } = this.parts;
    const { thread, isToStranger } = answer;
    const { connection, address } = thread;
    if (address.kind !== 'pull_request' && address.kind !== 'issue') return undefined;
    const comments: Comments<typeof address, Remark> | undefined =
      setup.connections.get(connection)?.comments?.[address.kind];
    // No agent can have these names.
    const agent = isToStranger ? '/strangers' : '/maintainers';
    const marker = markerOf(this.parts, { agent, ...thread, project: task.project });
    if (!comments || !(await this.#hasRoom(answer, marker, task))) return undefined;

    const table = threadTable(state, address.kind);
    const project = setup.project(task.project);
    const conversation: Conversation<Remark> = {
      comments,
      thread: { address, marker, project, signal },
      term: this.term,
      state: (await table.get(marker)) ?? { series: {} },
      stage(change) {
        conversation.state = { ...conversation.state, ...change };
      },
      async save(change) {
        conversation.state = await table.update(marker, () => ({ ...conversation.state, ...change }));
      },
    };
    // An edit far up in the thread would go unseen, so a maintainer's answer is written anew.
    const { posted } = conversation.state;
    if (posted && !isToStranger) {
      this.term.assertHeld();
      await comments.remove({ ...conversation.thread, address }, posted).catch(ifRefused);
      await conversation.save({ posted: undefined });
    }
    const report = reportOf(answer);
    const document = (maxLength: number) => fitDocument(composeReport(report), maxLength);
    const remark = { id: task.trace, agent, project, report, document, signal };
    const outcome = await ensureComment(conversation, remark, async () => undefined).catch(ifRefused);
    if (!outcome || 'held' in outcome) return undefined;
    const { action, posted: comment } = outcome;
    return { kind: 'delivery', time: now(), task: task.name, ...thread, action, url: comment.url };
  }

  async #hasRoom({ thread, isToStranger }: Answer, marker: string, { project }: TraceTask): Promise<boolean> {
    const quota = (limit: number, of: string) => ({ of: ['answers', of], limit, windowMs: HOUR });
    if (!isToStranger) return !(await this.quotas.take(Date.now(), quota(PER_HOUR.inThread, marker)));
    if (project === undefined || (await mutedThreads(this.parts).has(thread))) return false;
    return !(await this.quotas.take(
      Date.now(),
      quota(PER_HOUR.toStrangersInProject, this.parts.setup.names.idOf('projects', project)),
      quota(PER_HOUR.toStrangersInThread, marker),
    ));
  }
}
