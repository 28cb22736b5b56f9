import type { Logger } from 'pino';
import { Unauthenticated } from '../../../schemas/errors.ts';
import type { TranslatedEvent, Translation, Webhook } from '../../../schemas/ports/receive.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import { splitByProject } from '../../policy/routing/projects.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Agents } from '../agents/agents.ts';
import { type Acceptance, accept } from './accept.ts';
import { acceptCommand } from './accept-command.ts';
import { type Authority, authenticate } from './authenticate.ts';
import { withDeployedCommit } from './deployed-commit.ts';
import { reviewWithResults } from './review-again.ts';
import { webhookRecord } from './webhook-record.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

export type Receipt = Acceptance | { ignored: string };

/** Authenticates a webhook on its raw bytes, translates it, and accepts what it means. */
export async function receive(parts: Parts, connection: string, webhook: Webhook): Promise<Receipt> {
  const { setup } = parts;
  const { receiver, authority } = authenticate(setup, connection, webhook);
  const translation = await receiver.translate(webhook, {
    projectOf: (event) => setup.findProject(event, connection).project,
  });
  return admit(parts, {
    connection,
    translation: webhook.endpoint ? translation : await withDeployedCommit(parts, connection, translation),
    authority,
    origin: webhookRecord(connection, webhook, setup.redact),
  });
}

interface Admission {
  connection: string;
  translation: Translation;
  authority: Authority;
  origin: TraceRecord;
}

/** Finds the project of what was translated, and accepts it. */
export async function admit(
  parts: Parts,
  { connection, translation, authority, origin }: Admission,
): Promise<Receipt> {
  if ('ignored' in translation) return translation;
  if ('command' in translation) return acceptCommand(parts, { ...translation, connection, origin });

  const [first, ...others] = splitByProject(
    translation,
    (event) => parts.setup.findProject(event, connection).project,
  );
  // The answer names the first trace that is new, and that one alone keeps the webhook.
  let answer = await admitEvent(parts, first, { connection, authority, origin });
  for (const other of others) {
    const split = actionRecord(
      { name: 'signalbox' },
      'split from the notification in trace',
      answer.trace_id,
    );
    const accepted = await admitEvent(parts, other, {
      connection,
      authority,
      origin: answer.duplicate ? origin : split,
    });
    if (answer.duplicate && !accepted.duplicate) answer = accepted;
  }
  return answer;
}

async function admitEvent(
  parts: Parts,
  translation: TranslatedEvent,
  { connection, authority, origin }: Omit<Admission, 'translation'>,
): Promise<Acceptance> {
  const { project, service } = parts.setup.findProject(translation.event, connection);
  if (authority !== 'connection' && !(project && authority.includes(project))) {
    throw new Unauthenticated(
      "this uploadSecret speaks only for its own project; check that the project's settings name this job or repository",
    );
  }
  const event = { ...translation.event, refs: { ...translation.event.refs, service } };
  const accepted = await accept(parts, {
    connection,
    identity: translation.identity,
    event,
    project,
    origin,
  });
  // For a duplicate too, since the sender may be repeating an upload that failed between the two steps.
  if (event.type === 'lint_result' && project && event.refs.commit)
    await reviewWithResults(parts, project, event.refs.commit, accepted.trace_id);
  return accepted;
}
