import { z } from 'zod';
import type { Receiver, Translation, Webhook } from '../../schemas/ports/receive.ts';
import { oneLine } from '../../text/wording.ts';
import { readCommand } from '../kit/payload/command.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { isHmacOf } from '../kit/payload/signature.ts';
import { INTERNAL } from './comments.ts';
import { browseUrl, contentOf, Id, Issue, idOf, lenient, RichText, User } from './issue.ts';
import { OUR_TICKET } from './labels.ts';

const Comment = z.object({
  id: Id,
  body: RichText,
  author: lenient(User),
  jsdPublic: lenient(z.boolean()),
  properties: lenient(
    z.array(z.object({ key: z.string(), value: lenient(z.object({ internal: z.boolean() })) })),
  ),
});

const Envelope = z.object({
  webhookEvent: lenient(z.string()),
  issue_event_type_name: lenient(z.string()),
  user: lenient(User),
  issue: z.unknown().optional(),
  comment: lenient(Comment),
});
type Envelope = z.infer<typeof Envelope>;

/** Data Center has no kind of account for bots, so there the name has to tell. */
const isBot = (user: User | undefined): boolean =>
  user?.accountType === 'app' || /^addon_|(?:^|[-_.[])bot\]?$/i.test(user?.name ?? '');

function whyQuiet(
  { fields: { labels, issuetype, creator } }: Issue,
  user: User | undefined,
): string | undefined {
  const kind = issuetype?.name ?? '';
  if (labels.includes(OUR_TICKET)) return 'Signalbox opened this ticket itself';
  if (issuetype?.subtask || /^sub-?task$/i.test(kind)) return 'the issue is a sub-task';
  if ((issuetype?.hierarchyLevel ?? 0) > 0 || /^epic$/i.test(kind)) return 'the issue is an epic';
  return isBot(user) || isBot(creator) ? 'a bot or an app created the issue' : undefined;
}

/** The same for a webhook, an Automation rule and a catch-up, so that all three make one trace. */
export function issueCreated(issue: Issue, siteUrl: string | undefined, actor?: User): Translation {
  const { id, key, fields } = issue;
  return {
    identity: [id ?? '', key],
    event: {
      type: 'issue_created',
      title: fields.summary ? `${key}: ${fields.summary}` : key,
      timestamp: fields.created,
      source: { component: 'jira', user: idOf(actor ?? fields.creator ?? fields.reporter) },
      url: siteUrl && browseUrl(siteUrl, key),
      refs: { issue: { key, id } },
      from_fork: false,
      quiet: whyQuiet(issue, actor),
      issue: contentOf(issue),
    },
  };
}

/** A customer can have the same kind of account as staff, but cannot write an internal note. */
function mayBeCustomers(
  { author, jsdPublic, properties }: z.infer<typeof Comment>,
  { fields }: Issue,
): boolean {
  const isInternal =
    jsdPublic === false || properties?.some(({ key, value }) => key === INTERNAL.key && value?.internal);
  return (
    author?.accountType === 'customer' || (fields.project?.projectTypeKey === 'service_desk' && !isInternal)
  );
}

function commented({ comment, issue: sentIssue }: Envelope): Translation {
  const command = comment && readCommand(comment.body);
  if (!command) return { ignored: 'the comment does not begin with /signalbox' };
  const user = idOf(comment.author);
  if (!user || isBot(comment.author)) return { ignored: 'the comment was not written by a person' };
  const issue = Issue.safeParse(sentIssue).data;
  if (!issue) return { ignored: 'the comment names no issue; on Data Center, send "Issue updated" events' };
  if (mayBeCustomers(comment, issue))
    return { ignored: 'on a service desk, only an internal note is a command' };
  const { key } = issue;
  return {
    identity: ['comment', comment.id, key],
    command: { ...command, user, address: { kind: 'issue', key }, comment: { id: Number(comment.id) || 0 } },
  };
}

function translate({ body, query }: Webhook, siteUrl: string | undefined): Translation {
  const json = readJson(body);
  const sent = readAs(Envelope, json, 'a Jira webhook');
  const name = (sent.webhookEvent || query.event)?.replace(/^jira:/, '');
  if (!name)
    return { ignored: 'the body names no event; for Jira Automation, add ?event=issue_created to the URL' };

  if (name === 'issue_created') {
    // In Automation's own format the issue is the whole body, and in its Jira format `user` may be the rule.
    const issue = readAs(Issue, sent.issue ?? json, 'a Jira issue');
    return issueCreated(issue, siteUrl, sent.webhookEvent ? sent.user : undefined);
  }
  const isNewComment =
    name === 'comment_created' ||
    (name === 'issue_updated' && sent.issue_event_type_name === 'issue_commented');
  return isNewComment ? commented(sent) : { ignored: `Jira's ${oneLine(name, 80)} event starts no work` };
}

export const jiraReceiver = (siteUrl: string | undefined): Receiver => ({
  translate: (webhook) => translate(webhook, siteUrl),
  verify: ({ headers, body }, secret) => isHmacOf(headers['x-hub-signature'], secret, [body], 'sha256='),
});
