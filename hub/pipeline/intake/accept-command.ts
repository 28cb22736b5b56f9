import type { Command } from '../../../schemas/ports/receive.ts';
import { now, type TraceRecord } from '../../../schemas/records.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Acceptance } from './accept.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

interface CommandArrival {
  connection: string;
  identity: string[];
  command: Command;
  origin: TraceRecord;
}

/** Journals a person's `/signalbox` comment. Whether they may give it takes a call to the forge, so that comes later. */
export async function acceptCommand(
  { setup, keyring, index, journal }: Parts,
  { connection, identity, command, origin }: CommandArrival,
): Promise<Acceptance> {
  const trace = keyring.hash('trace', setup.names.idOf('connections', connection), 'command', identity);
  if (index.traces.get(trace)) return { trace_id: trace, duplicate: true };

  const { name, argument, user, address, comment } = command;
  const project = [...setup.config.projects.values()].find(({ repo, claims }) =>
    address.kind === 'pull_request'
      ? repo?.forge === connection && repo.name?.toLowerCase() === address.repository.toLowerCase()
      : claims?.get(connection)?.hasThread?.(address),
  );
  const target = setup.redact(oneLine(argument)) || undefined;
  const { duplicate } = await journal.append({
    stream: 'events',
    trace,
    id: 'event',
    project: project?.name,
    opens: { type: 'command', connection },
    tasks: [
      {
        name: 'command',
        queue: 'commands',
        step: 0,
        state: 'pending',
        route: '',
        target: connection,
        since: Date.now(),
      },
    ],
    records: [
      origin,
      {
        kind: 'action',
        time: now(),
        user,
        action: `/signalbox ${oneLine(name, 40)}`,
        target,
        address,
        comment,
      },
    ],
  });
  return { trace_id: trace, duplicate };
}
