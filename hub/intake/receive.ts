import { Unauthenticated } from '../../schemas/errors.ts';
import type { TranslatedEvent, Translation, Webhook } from '../../schemas/ports/receive.ts';
import type { TraceRecord } from '../../schemas/records.ts';
import { acceptCommand } from '../commands/accept-command.ts';
import type { Core } from '../core.ts';
import { actionRecord } from '../traces/actions.ts';
import { type Acceptance, accept } from './accept.ts';
import { type Authority, authenticate } from './authenticate.ts';
import { splitByProject } from './projects.ts';
import { webhookRecord } from './webhook-record.ts';

export type Receipt = Acceptance | { ignored: string };

/** Authenticates a webhook on its raw bytes, translates it, and accepts what it means. */
export async function receive(core: Core, connection: string, webhook: Webhook): Promise<Receipt> {
  const { site } = core;
  const { receiver, authority } = authenticate(site, connection, webhook);
  const translation = await receiver.translate(webhook);
  return admit(core, {
    connection,
    translation,
    authority,
    origin: webhookRecord(connection, webhook, site.redact),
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
  core: Core,
  { connection, translation, authority, origin }: Admission,
): Promise<Receipt> {
  if ('ignored' in translation) return translation;
  if ('command' in translation) return acceptCommand(core, { ...translation, connection, origin });

  const [first, ...others] = splitByProject(
    translation,
    (event) => core.site.findProject(event, connection).project,
  );
  // The answer names the first trace that is new, and that one alone keeps the webhook.
  let answer = await admitEvent(core, first, { connection, authority, origin });
  for (const other of others) {
    const split = actionRecord(
      { name: 'signalbox' },
      'split from the notification in trace',
      answer.trace_id,
    );
    const accepted = await admitEvent(core, other, {
      connection,
      authority,
      origin: answer.duplicate ? origin : split,
    });
    if (answer.duplicate && !accepted.duplicate) answer = accepted;
  }
  return answer;
}

async function admitEvent(
  core: Core,
  translation: TranslatedEvent,
  { connection, authority, origin }: Omit<Admission, 'translation'>,
): Promise<Acceptance> {
  const { project, service } = core.site.findProject(translation.event, connection);
  if (authority !== 'connection' && !(project && authority.includes(project))) {
    throw new Unauthenticated(
      "this uploadSecret speaks only for its own project; check the project's jenkinsJobs",
    );
  }
  const event = { ...translation.event, refs: { ...translation.event.refs, service } };
  return accept(core, { connection, identity: translation.identity, event, project, origin });
}
