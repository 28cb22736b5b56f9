import { Refused } from '../../../../schemas/errors.ts';
import { isWorthProving, PROOF_ROUTE, PROVER } from '../../../../schemas/proof.ts';
import type { Destination } from '../../../../schemas/records.ts';
import { openReply } from '../../../policy/destinations.ts';
import { isFromStranger } from '../../../policy/limits/strangers.ts';
import { eventOf } from '../../../policy/order/series.ts';
import type { Setup } from '../../../policy/setup.ts';
import { skipped } from '../../../queue/steps.ts';
import type { Index } from '../../../store/index/index.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { RUN_KINDS, runRecordOf } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { State } from '../../../store/state/state.ts';
import { isSuperseded } from '../superseded.ts';
import { type Ended, relayed, type Sequel } from './sequel.ts';

export interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

/** How many results of its job may come while a proof is still under way. */
const RESULTS_RECALLED = 100;

const isOutlet = (setup: Setup, { connection }: Destination) => !!setup.connections.get(connection)?.outlet;

/** Any newer build of a pull request ends its proofs. A branch that stays red still needs its culprit. */
async function stopEarlierProofs(parts: Parts, { task, event, report, signal }: Ended): Promise<void> {
  if (task.series === undefined || !(event.refs.pull_request || report.report.all_clear)) return;
  const { index, journal } = parts;
  const own = { ...task, arrival: index.traces.get(task.trace)?.sequence ?? 0 };
  for (const earlier of index.tasks.ofSeries(task.series, RESULTS_RECALLED)) {
    const proof = index.tasks
      .ofTrace(earlier.trace)
      .find(({ queue, route, state }) => queue === 'runs' && route === PROOF_ROUTE && state === 'pending');
    const build = proof && (await eventOf(parts, earlier.trace));
    if (build && (await isSuperseded(parts, { task: earlier, event: build }, own, signal)))
      await journal.append(skipped(proof, `superseded by trace ${task.trace}`));
  }
}

/** A newer build may have come while this one was being judged. */
async function isOvertaken(parts: Parts, { task, event, original, signal }: Ended): Promise<boolean> {
  const [latest] = task.series === undefined ? [] : parts.index.tasks.ofSeries(task.series, 1);
  if (!latest || !event.refs.pull_request) return false;
  return isSuperseded(parts, { task, event: original }, latest, signal);
}

/** What a verdict on a build means for proofs: it may end earlier ones, and start its own. */
export async function proofOf(parts: Parts, verdict: Ended): Promise<Sequel[]> {
  const { setup } = parts;
  const { event, route, report } = verdict;
  const project = setup.project(event.project);
  if (!project?.sandbox?.prove || !project.repo) return [];
  await stopEarlierProofs(parts, verdict);

  const isWanted = isWorthProving(report.report.verdict) && !report.report.silent && event.refs.commit;
  if (event.type !== 'test_result' || event.result !== 'failed' || !isWanted) return [];
  if ((await isFromStranger(parts, event, project)) || (await isOvertaken(parts, verdict))) return [];

  // A comment is edited once the proof is there. What cannot be edited gets the proof as a reply of its own.
  const reply = report.destinations
    .filter((each) => isOutlet(setup, each))
    .map(({ connection }) => connection);
  const run = { name: `run:${PROOF_ROUTE}`, queue: 'runs', step: 0, state: 'pending' } as const;
  return [
    {
      route: { id: PROOF_ROUTE, agent: PROVER, reply, revises: route.id, unlimited: route.unlimited },
      tasks: [{ ...run, route: PROOF_ROUTE, target: PROVER, since: Date.now() }],
    },
  ];
}

/** A branch's build is read by few, and whoever broke it has moved on. */
async function toCulprit({ setup }: Parts, { event, report: { report }, signal }: Ended): Promise<Sequel[]> {
  const [culprit] = report.verdict === 'proved' && !event.refs.pull_request ? report.suspects : [];
  const { forge: connection, name: repository } = setup.project(event.project)?.repo ?? {};
  if (!culprit || !connection || !repository) return [];
  const number = await setup.connections
    .get(connection)
    ?.mergedPullRequest?.(repository, culprit.commit, signal)
    .catch((error: unknown) => {
      if (!(error instanceof Refused)) throw error;
    });
  if (!number) return [];
  const to: Destination[] = [{ connection, address: { kind: 'pull_request', repository, number } }];
  return [relayed({ id: '+culprit', agent: PROVER, reply: [], relays: { route: PROOF_ROUTE, to } })];
}

/** Brings the comments of the verdict up to date with its proof, and tells the culprit's pull request. */
export async function tellingOfProof(parts: Parts, proof: Ended, revised: string): Promise<Sequel[]> {
  const { report } = runRecordOf(await parts.journal.read(proof.task.trace, [...RUN_KINDS]), revised);
  const tasks = (report?.destinations ?? [])
    .filter((each) => each.address.kind !== 'commit' && !isOutlet(parts.setup, each))
    .map(({ connection }) => ({
      ...openReply(revised, connection),
      name: `revision:${revised}:${connection}`,
    }));
  return [{ tasks }, ...(await toCulprit(parts, proof))];
}
