import type { Project } from '../../../schemas/config/project.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { Comments, Reply } from '../../../schemas/ports/reply.ts';
import { Report } from '../../../schemas/report.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Term } from '../../queue/ownership/term.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { composeComment } from '../replies/comment.ts';
import { type Conversation, ensureComment } from '../replies/converge.ts';
import { markerOf, threadTable } from '../replies/thread-state.ts';
import type { Entry, Quarantine } from './quarantine.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  journal: Journal;
}

const AGENT = 'quarantine';

function reportOn({ class_name, name, by, reason, owners, expires, ended }: Entry): Report {
  const test = oneLine(`${class_name} ${name}`).replaceAll('`', "'");
  const items = [
    `${by ? `Asked for by ${by}` : 'By evidence'}: ${reason}`,
    `Owners: ${owners.join(', ') || 'CODEOWNERS names none'}`,
    ended
      ? `It ended on ${ended.time.slice(0, 10)}: ${ended.why}.`
      : `The test still runs, but does not block merges until ${expires.slice(0, 10)}.`,
  ];
  return Report.parse({
    title: `${ended ? 'Out of' : 'In'} quarantine: \`${test}\``,
    evidence: [{ title: 'Details', items }],
  });
}

function replyOn(entry: Entry, id: string, project: Project, signal: AbortSignal): Reply {
  const report = reportOn(entry);
  const event: Reply['event'] = {
    type: 'test_result',
    trace_id: entry.trace_id,
    title: report.title.replaceAll('`', ''),
    timestamp: entry.since,
    source: { component: 'signalbox' },
    project: project.name,
    refs: {},
    from_fork: false,
    result: 'failed',
  };
  const section = { agent: AGENT, event, report, traceUrl: undefined };
  return { ...section, id, project, signal, document: (room) => composeComment([section], room) };
}

/** Gives each quarantined test one ticket, however often it comes back, and tells it when the quarantine ends. */
export async function keepTickets(
  parts: Parts,
  quarantine: Quarantine,
  project: Project,
  term: Term,
): Promise<void> {
  const connection = project.gate?.quarantine.ticketsTo;
  if (!connection) return;
  const table = threadTable(parts.state, 'topic');

  for (const [id, entry] of Object.entries(await quarantine.entries(project.name))) {
    const change = entry.ended?.time ?? entry.since;
    if (entry.told === change || (entry.ended && !entry.told)) continue;
    // The kind of address picked the port, so the two agree.
    const comments = parts.setup.connections.get(connection)?.comments?.topic as Comments | undefined;
    if (!comments)
      throw new Refused(`the connection "${connection}" cannot keep tickets; it may lack its url or token`);

    const address = { kind: 'topic', key: id } as const;
    const marker = markerOf(parts, { agent: AGENT, connection, address, project: project.name });
    const conversation: Conversation = {
      comments,
      thread: { address, marker, project, signal: term.ending },
      term,
      state: (await table.get(marker)) ?? { series: {} },
      stage(update) {
        conversation.state = { ...conversation.state, ...update };
      },
      async save(update = {}) {
        conversation.stage(update);
        await table.update(marker, () => conversation.state);
      },
    };
    const outcome = await ensureComment(
      conversation,
      replyOn(entry, marker, project, term.ending),
      async () => (entry.ended ? { held: 'its ticket is gone' } : undefined),
    );
    const posted = 'posted' in outcome ? outcome.posted : undefined;
    if (posted)
      await recordChange(
        parts,
        actionRecord({ name: 'signalbox' }, 'write the ticket', posted.id),
        project.name,
      );
    await quarantine.amend(project, id, { told: change, ticket_url: posted?.url });
  }
}
