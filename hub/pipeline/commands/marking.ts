import { describeAddress } from '../../../schemas/address.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Mark } from '../../../schemas/grades.ts';
import { ofKind, type RecordKind, type RecordOf } from '../../../schemas/records.ts';
import type { Report } from '../../../schemas/report.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { issueKeysIn, refOf } from '../../store/index/refs.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import { isRoutine, recordGrade, verdictOf } from '../../store/journal/grades.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { routesIn } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';
import type { Agents } from '../agents/agents.ts';
import { type Command, Declined, type Order } from './order.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const MOST_TRACES = 100;
const MOST_CHOICES = 5;

/** A report that was posted in the thread. */
interface Posted extends IndexedTrace {
  route: string;
  agent: string;
  report: Report;
  series: Event['series'];
}

function isIn(
  { setup }: Parts,
  { thread }: Order,
  { connection, address, url }: RecordOf<'delivery'>,
): boolean {
  if (setup.connectionName(connection) !== thread.connection) return false;
  // An incident's ticket is known here only by its link.
  if (address.kind === 'topic' && thread.address.kind === 'issue')
    return issueKeysIn(url ?? '').at(-1) === thread.address.key;
  return describeAddress(address).toLowerCase() === describeAddress(thread.address).toLowerCase();
}

async function postedFrom(parts: Parts, order: Order, trace: IndexedTrace): Promise<Posted[]> {
  const read = async (...kinds: RecordKind[]) =>
    (await unlessDamaged(parts.journal.read(trace.trace, kinds))) ?? [];
  // What was posted after the command cannot be what it means.
  const askedAt = parts.index.traces.get(order.trace)?.time ?? Date.now();
  const delivered = ofKind(await read('delivery'), 'delivery')
    .filter((delivery) => Date.parse(delivery.time) <= askedAt && isIn(parts, order, delivery))
    .map(({ task }) => task.split(':'));
  if (delivered.length === 0) return [];

  const records = await read('event', 'routing', 'report');
  const routes = routesIn(records);
  // A proof is posted as the revision of a verdict, or relayed to its culprit.
  const shown = delivered.flatMap(([kind, id]) => {
    if (kind === 'revision') return routes.find(({ revises }) => revises === id)?.id;
    return kind === 'reply' ? (routes.find((route) => route.id === id)?.relays?.route ?? id) : [];
  });
  const series = ofKind(records, 'event')[0]?.event.series;
  return ofKind(records, 'report')
    .filter(({ route }) => shown.includes(route))
    .map(({ route, agent, report }) => ({ ...trace, route, agent, report, series }));
}

/** The traces that may have been answered in the thread, newest first. */
function tracesNear(
  { setup, index, keyring }: Parts,
  { thread: { address }, project }: Order,
): IndexedTrace[] {
  const projects = setup.names.allOf('projects', project?.name ?? '');
  const limit = MOST_TRACES;
  if (address.kind === 'pull_request')
    return index.traces.find({ projects, refs: [refOf(keyring, 'pull_request', address.number)], limit });
  if (address.kind !== 'issue') return [];
  // Several projects can share the issues of one project in a tracker.
  return [
    ...index.traces.find({ refs: [refOf(keyring, 'issue', address.key)], limit }),
    ...index.traces.find({ type: 'incident_analysis', outcome: 'replied', limit }),
  ];
}

/** What one agent's comment says now or, once all is well again, said last. `posted` has the newest first. */
function standing(posted: Posted[]): Posted[] {
  const replaces = (other: Posted, { series, sequence }: Posted) => {
    if (other.series?.key !== series?.key) return false;
    const lead = (other.series?.order ?? 0) - (series?.order ?? 0);
    return lead > 0 || (lead === 0 && other.series?.part === series?.part && other.sequence > sequence);
  };
  const answers = posted.filter(({ report }) => !isRoutine(report));
  const current = answers.filter((answer) => !posted.some((other) => replaces(other, answer)));
  return current.length > 0 ? current : answers.slice(0, 1);
}

/** The answers that the first words of the command can mean: an agent, a trace id, or both. The rest is a note. */
async function meantBy(parts: Parts, order: Order): Promise<Posted[]> {
  const words = order.argument.toLowerCase().split(/[\s:,]+/, 2);
  const id = words.find((word) => /^[0-9a-f]{32}$/.test(word));
  const traces = id ? [parts.index.traces.get(id) ?? []].flat() : tracesNear(parts, order);
  const posted = (await Promise.all(traces.map((trace) => postedFrom(parts, order, trace)))).flat();

  const agents = [...new Set(posted.map(({ agent }) => agent))];
  const named = [...parts.agents.declarations().map(({ name }) => name), ...agents].find(
    (agent) => agent.toLowerCase() === words[0],
  );
  return (named ? [named] : agents).flatMap((name) => {
    const own = posted.filter(({ agent }) => agent === name);
    return id ? own : standing(own);
  });
}

/** It never guesses which of several answers is meant. The note stays in the command's own trace. */
const marking = (parts: Parts, verb: string, grade: Mark, effect: string): Command => ({
  usage: `${verb} [AGENT]`,
  effect,
  threads: ['pull_request', 'issue'],
  async obey(order) {
    const meant = await meantBy(parts, order);
    const [answer, another] = meant;
    if (!answer) throw new Declined('the hub knows of no such answer here');
    if (another) {
      const choices = meant.slice(0, MOST_CHOICES).map(({ agent, trace, report }) => {
        const isAlone = meant.filter((each) => each.agent === agent).length === 1;
        return `\`/signalbox ${verb} ${agent}${isAlone ? '' : ` ${trace}`}\` (${verdictOf(report)})`;
      });
      throw new Declined(`there are several answers here, so say which: ${choices.join(', ')}`);
    }
    const user = `${order.thread.connection}:${order.user}`;
    await recordGrade(parts, answer, { grade, user, evidence: order.trace }, `mark:${order.trace}`);
    return { done: `graded the answer of ${answer.agent} in trace ${answer.trace}` };
  },
});

export const markingCommands = (parts: Parts): Command[] => [
  marking(parts, 'right', 'right', 'Marks the answer here as right'),
  marking(parts, 'wrong', 'wrong', 'Marks it as wrong. You may add why'),
];
