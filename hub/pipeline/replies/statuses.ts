import { z } from 'zod';
import type { AddressOf } from '../../../schemas/address.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Statuses } from '../../../schemas/ports/reply.ts';
import { CommitStatus } from '../../../schemas/report.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { Turns } from '../../basics/turns.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Term } from '../../queue/ownership/term.ts';
import { stepId } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { consoleUrlFor, loadRun, type Outgoing } from './outgoing.ts';
import { isSame } from './thread-state.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

const { state: StatusState } = CommitStatus.shape;

/** Points into the journal, so that the state holds no text of its own. */
const Word = z.object({
  order: z.number().describe("The report's position in the journal, or for a review its event's"),
  trace: z.string(),
  route: z.string(),
  state: StatusState,
  pullRequest: z.int().optional(),
});
type Word = z.infer<typeof Word>;

/** For one status of one commit, the last word of each project and agent. */
export const statusTable = (state: State) => state.table('statuses', z.record(z.string(), Word));

const worse = (a: Word, b: Word): Word =>
  StatusState.options.indexOf(b.state) < StatusState.options.indexOf(a.state) ? b : a;

/** Asked each time, since a pull request can be opened again. */
async function stillOpen(
  words: Word[],
  port: Statuses,
  { repository }: AddressOf<'commit'>,
  signal: AbortSignal,
) {
  const areClosed = await Promise.all(
    words.map(({ pullRequest }) => pullRequest && port.isClosed?.(repository, pullRequest, signal)),
  );
  return words.filter((_, at) => !areClosed[at]);
}

/** Keeps each status of a commit at its newest report. Of projects that share a repository, the worst one shows. */
export class CommitStatuses {
  readonly #turns = new Turns();

  constructor(
    private readonly parts: Parts,
    private readonly term: Term,
  ) {}

  /** Returns whether this report is its project's newest. */
  async set(port: Statuses, address: AddressOf<'commit'>, outgoing: Outgoing): Promise<boolean> {
    const { index, keyring, setup, state } = this.parts;
    const { task, run, connection, signal } = outgoing;
    const { status } = run.report.report;
    if (!status) throw new Refused('the report has no status');

    const service = setup.names.idOf('connections', connection);
    const name = keyring.hash(
      'status',
      service,
      address.repository.toLowerCase(),
      address.commit,
      status.name,
    );
    // Two pull requests can have one head and differ in what they add, so neither speaks for the other.
    const { ownPullRequest } = traitsOf(run.event);
    const speaker = [setup.names.idOf('projects', task.project), run.route.agent, ownPullRequest ?? []]
      .flat()
      .join(' ');
    // A review that was repeated knows more than the first, even if that one ends later.
    const order = ownPullRequest
      ? (index.traces.get(task.trace)?.sequence ?? 0)
      : this.#positionOfReport(task);
    const own: Word = {
      order,
      trace: task.trace,
      route: task.route,
      state: status.state,
      pullRequest: ownPullRequest,
    };
    const table = statusTable(state);

    return this.#turns.take(name, async () => {
      let words = await table.update(name, (known = {}) =>
        (known[speaker]?.order ?? 0) > order ? known : { ...known, [speaker]: own },
      );
      const isNewest = words[speaker]?.order === order;
      // An attempt that seemed to fail may still have reached the forge, after the newer one.
      if (!isNewest && !task.failures) return false;
      for (;;) {
        const { [speaker]: newest = own, ...others } = words;
        const worst = (await stillOpen(Object.values(others), port, address, signal)).reduce(worse, newest);
        const shown = await this.#wordingOf(worst, address);
        this.term.assertHeld();
        await port.set(address, { ...shown, name: `signalbox/${status.name}`, state: worst.state }, signal);
        // Another project's owner may have written meanwhile, and been covered up.
        const latest = (await table.get(name)) ?? words;
        if (isSame(latest, words)) return isNewest;
        words = latest;
      }
    });
  }

  /** A run's last step is the message that holds its report. */
  #positionOfReport({ trace, route }: TraceTask): number {
    const { tasks, messages } = this.parts.index;
    const run = tasks.ofTrace(trace).find((each) => each.queue === 'runs' && each.route === route);
    return (run && messages.sequenceOf(trace, stepId(run))) ?? 0;
  }

  async #wordingOf({ trace, route }: Word, address: AddressOf<'commit'>) {
    try {
      const { event, report } = await loadRun(this.parts, trace, route);
      const consoleUrl = consoleUrlFor(this.parts.setup, address, event);
      return { description: report.report.title, url: consoleUrl && `${consoleUrl}/traces/${trace}` };
    } catch (error) {
      if (error instanceof Refused) return { description: 'The report is no longer in the journal' };
      throw error;
    }
  }
}
