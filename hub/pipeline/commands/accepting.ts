import type { Logger } from 'pino';
import type { ReviewCodeEvent } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import { acceptCommand } from '../../../schemas/tools/review.ts';
import { acceptancesIn } from '../../policy/acceptances.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Agents } from '../agents/agents.ts';
import { reviewAgain, reviewsOf } from '../intake/review-again.ts';
import { type Command, Declined } from './order.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
}

async function hasAskedFor({ journal }: Parts, reviews: ReviewCodeEvent[], id: string): Promise<boolean> {
  for (const { trace_id } of reviews) {
    const reports = ofKind(await journal.read(trace_id, ['report']), 'report');
    if (reports.some(({ report }) => report.evidence.some(({ text }) => text?.includes(acceptCommand(id)))))
      return true;
  }
  return false;
}

export const accepting = (parts: Parts): Command => ({
  usage: 'accept ID',
  effect: 'Accepts the silenced errors and unread files that the review lists',
  threads: ['pull_request'],
  async obey({ trace, argument, user, project, thread: { address } }) {
    if (address.kind !== 'pull_request') throw new Declined('say it in the pull request');
    if (!project) throw new Declined('the repository belongs to no project');
    const id = /^[0-9a-f]{32}\b/.exec(argument)?.[0];
    const reviews = await reviewsOf(parts, project, 'pull_request', address.number);
    const [newest] = reviews;
    if (!id || !newest || !(await hasAskedFor(parts, reviews, id)))
      throw new Declined('copy the command, with its 32 digits, from the review of this pull request');

    await acceptancesIn(parts, project.name, address.number).add({ id, user });
    const { trace_id } = await reviewAgain(parts, project, newest, trace);
    return { done: `accepted ${id}, which is reviewed in trace ${trace_id}` };
  },
});
