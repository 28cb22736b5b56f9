import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import type { Receiver, Translation } from '../../schemas/ports/receive.ts';
import { isSameSecret } from '../../text/same-secret.ts';
import { oneLine } from '../../text/wording.ts';
import { commandOf, deploymentOf, reviewOf } from '../kit/forge/translations.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { standardSignature } from '../kit/payload/signature.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { Account, HookProject, MergeRequest, pullRequestOf } from './payloads.ts';
import { translatePipeline } from './pipeline-event.ts';

const DraftChange = z.object({ current: z.boolean().nullish() }).optional();

const MergeRequestEvent = z.object({
  project: HookProject,
  user: Account.optional(),
  object_attributes: MergeRequest.extend({
    action: z.string().nullish(),
    oldrev: z.string().nullish(),
    url: z.string().optional(),
    author_id: z.number().nullish(),
    last_commit: z.object({ id: CommitId }).nullish(),
  }),
  changes: z.object({ draft: DraftChange, work_in_progress: DraftChange }).nullish(),
});

const DeploymentEvent = z.object({
  project: HookProject,
  user: Account.nullish(),
  status: z.string(),
  status_changed_at: SenderTime,
  deployment_id: z.number(),
  deployable_url: z.string().nullish(),
  environment: z.string(),
  environment_tier: z.string().nullish(),
  ref: z.string().optional(),
  short_sha: CommitId.optional(),
  commit_url: z.string().nullish(),
});

const NoteEvent = z.object({
  project: HookProject,
  user: Account,
  object_attributes: z.object({
    id: z.number(),
    note: z.string(),
    created_at: SenderTime,
    action: z.string().default('create'),
  }),
  merge_request: z.object({ iid: z.int() }).nullish(),
});

function translateMergeRequest(json: unknown): Translation {
  const {
    project,
    user,
    changes,
    object_attributes: request,
  } = readAs(MergeRequestEvent, json, 'a merge request event');
  const { action, oldrev, last_commit, url } = request;
  const becameReady = (changes?.draft ?? changes?.work_in_progress)?.current === false;
  const hasNews = action === 'update' ? oldrev || becameReady : action === 'open' || action === 'reopen';
  if (!hasNews)
    return { ignored: `the merge request's action (${oneLine(action ?? 'none', 40)}) brings no new code` };
  if (!last_commit) return { ignored: 'the merge request has no commits' };

  // The webhook names who acted, and of the author only the id.
  const author = user?.id === request.author_id ? user : undefined;
  const pull = { ...pullRequestOf(project.repository, request, last_commit.id), ...project, url, author };
  return reviewOf('gitlab', pull, { user: user?.login, before: oldrev, isReopened: action === 'reopen' });
}

function translateDeployment(json: unknown): Translation {
  const sent = readAs(DeploymentEvent, json, 'a deployment event');
  if (sent.status !== 'success') return { ignored: `the deployment's status is ${oneLine(sent.status, 40)}` };
  return deploymentOf('gitlab', {
    ...sent.project,
    id: sent.deployment_id,
    environment: sent.environment,
    isProduction: sent.environment_tier === 'production',
    commit: sent.commit_url?.match(/\/([0-9a-f]{40,64})$/)?.[1] ?? sent.short_sha,
    ref: sent.ref,
    finishedAt: sent.status_changed_at,
    user: sent.user?.login,
    url: sent.deployable_url ?? undefined,
  });
}

function translateNote(json: unknown): Translation {
  const {
    project,
    user,
    merge_request,
    object_attributes: note,
  } = readAs(NoteEvent, json, 'a comment event');
  if (note.action !== 'create') return { ignored: 'only a new comment can be a command' };
  if (!merge_request) return { ignored: 'the comment is not on a merge request' };
  return commandOf({
    repository: project.repository,
    number: merge_request.iid,
    id: note.id,
    time: note.created_at,
    body: note.note,
    user,
  });
}

export const receiver: Receiver = {
  verify({ headers, body }, secret) {
    const { 'x-gitlab-token': token, 'webhook-id': id = '', 'webhook-timestamp': timestamp = '' } = headers;
    if (token && isSameSecret(token, secret)) return true;
    const signatures = headers['webhook-signature']?.split(' ');
    if (!signatures) return false;
    const expected = standardSignature(secret, id, timestamp, body);
    return signatures.some((signature) => isSameSecret(signature, expected));
  },

  translate({ body }) {
    const json = readJson(body);
    const { object_kind: kind } = readAs(
      z.object({ object_kind: z.string().default('unnamed') }),
      json,
      'a webhook',
    );
    if (kind === 'merge_request') return translateMergeRequest(json);
    if (kind === 'deployment') return translateDeployment(json);
    if (kind === 'pipeline') return translatePipeline(json);
    if (kind === 'note') return translateNote(json);
    return { ignored: `${oneLine(kind, 40)} events are not used` };
  },
};
