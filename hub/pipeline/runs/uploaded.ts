import type { Event, TestResultEvent } from '../../../schemas/events.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { LONGEST_BUILD_MS } from '../../basics/builds.ts';
import { eventOf } from '../../policy/order/series.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const MOST_UPLOADS = 200;

const isOfCommit = ({ refs, merge_commit }: TestResultEvent, commit: string | undefined) =>
  !commit || !refs.commit || isSameCommit(commit, refs.commit) || isSameCommit(commit, merge_commit);

/** The build's earlier uploads that this route has taken on, newest first. */
async function uploadsBefore(parts: Parts, task: TraceTask, { refs }: TestResultEvent) {
  const { keyring, index } = parts;
  const own = index.traces.get(task.trace);
  if (!own || !refs.build) return [];
  const isTakenOn = (trace: string) =>
    index.tasks
      .ofTrace(trace)
      .some(({ name, state }) => name === task.name && state !== 'skipped' && state !== 'dead');
  const traces = index.traces
    .find({
      refs: [refOf(keyring, 'build', `${refs.build.job}#${refs.build.number}`)],
      since: own.time - LONGEST_BUILD_MS,
      before: own.sequence,
      limit: MOST_UPLOADS,
    })
    .filter(({ trace, connection }) => connection === own.connection && isTakenOn(trace));
  const events = await Promise.all(traces.map(({ trace }) => eventOf(parts, trace)));
  return events
    .filter((event) => event?.type === 'test_result')
    .filter((event) => event.series?.part !== undefined && isOfCommit(event, refs.commit));
}

/** The trace of the upload that completed a build, if the CI system's notification only says the same again. */
export async function uploadRepeatedBy(
  parts: Parts,
  task: TraceTask,
  event: Event,
): Promise<string | undefined> {
  if (event.type !== 'test_result' || event.series?.part !== undefined) return undefined;
  const uploads = await uploadsBefore(parts, task, event);
  const distinct = [...new Map(uploads.map((upload) => [upload.series?.part, upload])).values()];
  const declared = Math.max(0, ...uploads.map((upload) => upload.parts ?? 0));
  if (declared === 0 || distinct.length < declared) return undefined;

  const result = uploads.find((upload) => upload.result !== 'passed')?.result ?? 'passed';
  const failed = distinct.reduce((sum, { tests }) => sum + (tests?.failed ?? 0), 0);
  return result === event.result && failed >= (event.tests?.failed ?? 0) ? uploads[0]?.trace_id : undefined;
}
