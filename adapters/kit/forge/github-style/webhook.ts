import { z } from 'zod';
import type { Translation } from '../../../../schemas/ports/receive.ts';
import { oneLine } from '../../../../text/wording.ts';
import { readAs } from '../../payload/json.ts';
import { SenderTime } from '../../payload/time.ts';
import { commandOf, reviewOf } from '../translations.ts';
import { Account, DRAFT_TITLE, Pull, pullRequestOf, Repo, visibilityOf } from './payloads.ts';

const FORM = Buffer.from('payload=');
const REVIEWED_ACTIONS = new Set(['opened', 'reopened', 'synchronize', 'synchronized', 'ready_for_review']);

/** A saved webhook comes without its headers, so its kind is told by the field that only that kind has. */
const KIND_BY_FIELD = {
  zen: 'ping',
  comment: 'issue_comment',
  review: 'pull_request_review',
  deployment_status: 'deployment_status',
  pull_request: 'pull_request',
  workflow_run: 'workflow_run',
};

const PullRequestEvent = z.object({
  action: z.string(),
  before: z.string().nullish(),
  pull_request: Pull,
  repository: Repo,
  sender: Account.nullish(),
  changes: z.object({ title: z.object({ from: z.string() }).nullish() }).nullish(),
});

const CommentEvent = z.object({
  action: z.string(),
  comment: z.object({ id: z.number(), body: z.string().nullish(), user: Account, created_at: SenderTime }),
  issue: z.object({ number: z.int(), pull_request: z.unknown().optional() }).nullish(),
  pull_request: z.object({ number: z.int() }).nullish(),
  repository: Repo,
});

/** The JSON of a webhook, which may be set to send it as a form. */
export function payloadOf(body: Buffer): Buffer {
  if (!body.subarray(0, FORM.length).equals(FORM)) return body;
  return Buffer.from(new URLSearchParams(body.toString()).get('payload') ?? '');
}

export function kindOf(json: unknown): string {
  const fields = readAs(z.record(z.string(), z.unknown()), json, 'a webhook');
  return Object.entries(KIND_BY_FIELD).find(([field]) => fields[field])?.[1] ?? 'unnamed';
}

function translatePullRequest(component: string, json: unknown): Translation {
  const sent = readAs(PullRequestEvent, json, 'a pull request event');
  const pull = pullRequestOf(sent.repository.full_name, sent.pull_request);
  // On Gitea, a draft becomes ready by a change of its title.
  const becameReady = !pull.isDraft && DRAFT_TITLE.test(sent.changes?.title?.from ?? '');
  if (!REVIEWED_ACTIONS.has(sent.action) && !becameReady)
    return { ignored: `a pull request that was ${oneLine(sent.action, 40)} has no new code to review` };
  const visibility = visibilityOf(sent.repository) ?? pull.visibility;
  return reviewOf(
    component,
    { ...pull, visibility },
    { user: sent.sender?.login, before: sent.before, isReopened: sent.action === 'reopened' },
  );
}

function translateComment(json: unknown): Translation {
  const { action, comment, issue, pull_request, repository } = readAs(CommentEvent, json, 'a comment event');
  const number = issue?.pull_request ? issue.number : pull_request?.number;
  if (action !== 'created') return { ignored: 'only a new comment can be a command' };
  if (!number) return { ignored: 'the comment is not on a pull request' };
  return commandOf({
    ...comment,
    time: comment.created_at,
    body: comment.body ?? '',
    repository: repository.full_name,
    number,
  });
}

/** The events that GitHub and Gitea send alike. */
export function translateEvent(component: string, kind: string, json: unknown): Translation {
  if (kind === 'pull_request') return translatePullRequest(component, json);
  if (kind === 'issue_comment' || kind === 'pull_request_review_comment') return translateComment(json);
  if (kind === 'ping') return { ignored: 'a ping: the webhook is set up correctly' };
  return { ignored: `${oneLine(kind, 40)} events are not used` };
}
