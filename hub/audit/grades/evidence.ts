/** Gathers what happened after an answer, from the tests' history and from later traces. */

import type { Event, IncidentEvent, TestResultEvent } from '../../../schemas/events.ts';
import { PROVER } from '../../../schemas/proof.ts';
import type { RecordOf } from '../../../schemas/records.ts';
import type { Report } from '../../../schemas/report.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { IndexedTrace, TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { REMEMBERED_MS } from '../../store/test-history/flakes.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { Commits } from '../chains/commits.ts';
import { byRollback } from './alerts.ts';
import { byProof, byReruns, byRevert } from './builds.ts';
import { isNews, type Judgement, type Reported, readReported } from './later.ts';

export interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  toolbox: Toolbox;
}

const MOST_PROOFS = 5;
const MOST_DEPLOYMENTS = 20;
const MOST_NOTIFICATIONS = 50;

async function find(
  { setup, index, journal }: Parts,
  project: string | undefined,
  filter: TraceFilter,
): Promise<Reported[]> {
  const found = index.traces.find({ ...filter, projects: setup.names.allOf('projects', project ?? '') });
  const reported = await Promise.all(found.map(({ trace }) => readReported(journal, trace)));
  return reported.filter((each) => each !== undefined);
}

/** The reference that the traces have which could score an answer to this event. */
export function awaitedRef({ keyring }: Pick<Parts, 'keyring'>, event: Event): string | undefined {
  if (event.type !== 'incident_analysis')
    return event.refs.commit && refOf(keyring, 'commit', event.refs.commit);
  return event.labels.alertname && refOf(keyring, 'alertname', event.labels.alertname);
}

/** The build's own proof, and those that people asked for, which begin with a copy of its event. */
async function proofsOf(parts: Parts, event: TestResultEvent) {
  const commit = awaitedRef(parts, event);
  if (!commit) return [];
  // The parts of a build differ in their failures.
  const nameOf = ({ refs: { build }, tests }: TestResultEvent) =>
    JSON.stringify([build?.job, build?.number, build?.attempt, tests?.failures.map(({ name }) => name)]);
  const found = await find(parts, event.project, { refs: [commit], agent: PROVER, limit: MOST_PROOFS });
  return found
    .filter((reported) => reported.event.type === 'test_result' && nameOf(reported.event) === nameOf(event))
    .flatMap(({ event: { trace_id }, reports }) =>
      reports.filter(({ agent }) => agent === PROVER).map(({ report }) => ({ report, trace_id })),
    );
}

/** Spares reading a branch's whole history while it is still red. */
function hasPassedSince({ index, keyring }: Parts, { refs: { build } }: Event, since: number): boolean {
  const refs = build && [refOf(keyring, 'job', build.job)];
  return !!refs && index.traces.find({ refs, status: 'passed', since, limit: 1 }).length > 0;
}

async function afterBuild(
  parts: Parts,
  history: TestHistory,
  { sequence, time }: IndexedTrace,
  event: TestResultEvent,
  { agent, report }: RecordOf<'report'>,
): Promise<Judgement | undefined> {
  const ledger = await history.ledgerOf(event.project, { since: time - REMEMBERED_MS });
  const [build] = ledger.buildsWith([sequence]);
  if (!build || build.isAborted || event.result !== 'failed') return undefined;
  const failed = { event, report, ledger, build };

  // A proof is no evidence for itself.
  const proofs = agent === PROVER ? [] : await proofsOf(parts, event);
  const judgements = [
    ...proofs.map((proof) => byProof(failed, proof.report, proof.trace_id)),
    byReruns(failed),
  ];
  const readLog = (range: object) => new Commits(parts, new Set()).log({ event }, { ...range, limit: 2 });
  return (
    judgements.find((judgement) => judgement && !judgement.isOpen) ??
    (hasPassedSince(parts, event, time) ? await byRevert(failed, readLog) : undefined) ??
    judgements.find(Boolean)
  );
}

async function afterAlert(
  parts: Parts,
  { sequence }: IndexedTrace,
  event: IncidentEvent,
  report: Report,
): Promise<Judgement | undefined> {
  const { project = event.project, service } = report.cause ?? {};
  const named = service === undefined ? [] : [refOf(parts.keyring, 'service', service)];
  const deployed = async (refs: string[], side: Partial<TraceFilter>) =>
    (await find(parts, project, { type: 'deployment', refs, limit: MOST_DEPLOYMENTS, ...side })).flatMap(
      (reported) => (reported.event.type === 'deployment' ? reported.event : []),
    );
  const around = async (refs: string[]) => {
    const after = await deployed(refs, { after: sequence, oldestFirst: true });
    return [...(await deployed(refs, { before: sequence })), ...after];
  };
  const own = await around(named);
  // A deployment that names no service is of the whole project.
  const deployments = own.length > 0 || named.length === 0 ? own : await around([]);
  if (deployments.length === 0) return undefined;

  const refs = [awaitedRef(parts, event) ?? []].flat();
  const filter = { type: 'incident_analysis', refs, after: sequence, oldestFirst: true };
  const found = await find(parts, event.project, { ...filter, limit: MOST_NOTIFICATIONS });
  const later = found.filter(
    (reported): reported is Reported<IncidentEvent> =>
      isNews(reported) && reported.event.type === 'incident_analysis',
  );
  const last = found[MOST_NOTIFICATIONS - 1]?.event;
  const heardUntil = last ? Date.parse(last.timestamp) : Date.now();
  return byRollback({ event, report, deployments, later, heardUntil });
}

/** Nothing, unless later events really show the answer right or wrong. */
export async function whatFollowed(
  parts: Parts,
  history: TestHistory,
  event: Event,
  answer: RecordOf<'report'>,
): Promise<Judgement | undefined> {
  const trace = parts.index.traces.get(event.trace_id);
  if (trace && event.type === 'test_result') return afterBuild(parts, history, trace, event, answer);
  if (trace && event.type === 'incident_analysis') return afterAlert(parts, trace, event, answer.report);
  return undefined;
}
