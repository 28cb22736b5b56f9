import { Unavailable } from '../../../schemas/errors.ts';
import { clip } from '../../../text/wording.ts';
import type { Principal } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  journal: Journal;
}

const LONGEST_TARGET = 2000;

interface LookUp {
  tool: string;
  args: unknown;
  principal: Principal;
  project: string | undefined;
}

/** Makes a call that only reads a trace of its own. The two overlap, but there is no answer without the record. */
export async function recorded<Result>(
  parts: Parts,
  { tool, args, principal, project }: LookUp,
  read: () => Promise<Result>,
): Promise<Result> {
  // The room that is left in a full journal is for the backlog and for administrators.
  if (parts.journal.whyFull) throw new Unavailable(parts.journal.whyFull);
  const target = clip(JSON.stringify(parts.setup.redact(args)), LONGEST_TARGET);
  const writing = recordChange(parts, actionRecord(principal, `call ${tool}`, target), project);
  const [written, answer] = await Promise.allSettled([writing, read()]);
  if (written.status === 'rejected') throw written.reason;
  if (answer.status === 'rejected') throw answer.reason;
  return answer.value;
}
