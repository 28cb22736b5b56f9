import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from '../../../schemas/address.ts';
import type { Project } from '../../../schemas/config/project.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Connection } from '../../../schemas/ports/adapter.ts';
import type { Comments, Reply, Thread } from '../../../schemas/ports/reply.ts';
import { Report } from '../../../schemas/report.ts';
import { composeReport } from '../../../text/compose.ts';

const { signal } = new AbortController();

const newId = () => randomBytes(16).toString('hex');

function replyTo(event: Event, project: Project, title: string): Reply {
  const report = Report.parse({ title });
  return {
    id: newId(),
    agent: 'contract',
    event,
    project,
    report,
    document: () => composeReport(report),
    signal,
  };
}

function addressOf({ refs, series, trace_id }: Event): Address {
  const { repository, pull_request, issue, build } = refs;
  if (repository && pull_request) return { kind: 'pull_request', repository, number: pull_request.number };
  if (issue) return { kind: 'issue', key: issue.key };
  return build ? { kind: 'build', build } : { kind: 'topic', key: series?.key ?? trace_id };
}

/** What the courier relies on to keep one comment in a thread. */
async function checkComments(
  comments: Comments,
  thread: Thread,
  reply: (title: string) => Reply,
): Promise<void> {
  const idsIn = async (place: Thread) => (await comments.find(place)).map(({ id }) => id);
  assert.deepEqual(await idsIn(thread), [], 'find gave comments that do not have the marker');

  const posted = await comments.create(thread, reply('The first report'));
  await sleep(comments.settleMs);
  assert.deepEqual(await idsIn(thread), [posted.id], 'find must give what create wrote, within settleMs');
  assert.deepEqual(await idsIn({ ...thread, marker: newId() }), [], "find gave another marker's comment");

  await comments.update(thread, posted, reply('The second report'));
  assert.deepEqual(await idsIn(thread), [posted.id], 'update must keep the one comment, and its marker');

  await comments.remove(thread, posted);
  await sleep(comments.settleMs);
  assert.deepEqual(await idsIn(thread), [], 'find still gave a comment after remove');
}

export async function checkReplying(
  { outlet, comments }: Connection,
  event: Event,
  project: Project,
): Promise<void> {
  const reply = (title: string) => replyTo(event, project, title);
  if (outlet) {
    // As after an answer that was lost.
    const twice = reply('A report');
    await outlet.send(twice);
    return outlet.send(twice);
  }
  const address = addressOf(event);
  // The kind of address picked the port, so the two agree.
  const port = comments?.[address.kind] as Comments | undefined;
  if (port) await checkComments(port, { address, marker: newId(), project, signal }, reply);
}
