import { Refused } from '../../../../schemas/errors.ts';
import type { Event } from '../../../../schemas/events.ts';
import { ofKind, type TraceRecord } from '../../../../schemas/records.ts';
import { changeTools } from '../../../../schemas/tools/changes.ts';
import { isSameCommit } from '../../../../text/wording.ts';
import { destinationsOf } from '../../../policy/destinations.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { Index } from '../../../store/index/index.ts';
import { refOf } from '../../../store/index/refs.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { RUN_KINDS, runRecordOf } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import { type Ended, relayed, type Sequel } from './sequel.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

/** The pull requests that a trace's calls have opened. */
const proposalsIn = (records: TraceRecord[]) =>
  ofKind(records, 'call').flatMap(({ route, tool, answer }) => {
    if (tool !== 'propose_change' || !('result' in answer)) return [];
    return { route, ...changeTools.propose_change.output.parse(answer.result) };
  });

/** By these, the builds of a proposed commit find the trace that proposed it. */
export const proposalRefs = (keyring: Keyring, records: TraceRecord[]): string[] =>
  proposalsIn(records).map(({ commit }) => refOf(keyring, 'proposal', commit));

/** Once it is merged, the same commit may be built on its target too. */
const isBuildOf = ({ refs }: Event, proposal: { commit: string; number: number; branch: string }) =>
  isSameCommit(refs.commit, proposal.commit) &&
  (refs.pull_request
    ? refs.pull_request.number === proposal.number
    : !refs.branch || refs.branch.endsWith(proposal.branch));

/** A change that an agent has proposed requires CI, so the verdict on its build goes to where that agent reported. */
export async function toProposer(parts: Parts, { event, route, report }: Ended): Promise<Sequel[]> {
  const { setup, keyring, index, journal } = parts;
  const { commit } = event.refs;
  if (!commit || !event.series || event.from_fork || report.report.silent) return [];
  const [origin] = index.traces.find({ refs: [refOf(keyring, 'proposal', commit)], limit: 1 });
  if (!origin || setup.project(origin.project ?? undefined) !== setup.project(event.project)) return [];

  const records = await journal.read(origin.trace, [...RUN_KINDS, 'call']).catch(ifGone);
  const proposal = proposalsIn(records).find((each) => isBuildOf(event, each));
  if (!proposal) return [];
  const proposer = runRecordOf(records, proposal.route);
  const { destinations: to } = destinationsOf(setup, proposer.event, proposer.route);
  const relays = { route: route.id, proposal: proposal.number, to };
  return [
    relayed({ id: '+ci', agent: proposer.route.agent, reply: [], dry_run: proposer.route.dry_run, relays }),
  ];
}

function ifGone(error: unknown): TraceRecord[] {
  if (error instanceof Refused) return [];
  throw error;
}
