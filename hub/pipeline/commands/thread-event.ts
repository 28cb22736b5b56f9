import type { Address } from '../../../schemas/address.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import type { Event, TestResultEvent } from '../../../schemas/events.ts';
import { type Place, standingOf } from '../../policy/order/newer.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadSubject, type Subject } from '../../store/journal/subject.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const MOST_TRACES = 100;

interface Build {
  event: TestResultEvent;
  place: Place;
}

/** Newest first. */
async function* subjectsOf(
  parts: Pick<Parts, 'index' | 'journal'>,
  filter: Omit<TraceFilter, 'limit'>,
): AsyncIterable<Subject> {
  for (const trace of parts.index.traces.find({ ...filter, limit: MOST_TRACES })) {
    const subject = await loadSubject(parts, trace);
    if (subject && !isAskedFor(subject.event)) yield subject;
  }
}

/** What a command in a thread is about: the issue itself, or the pull request's latest failed build that has not passed since. */
export async function eventBehind(
  parts: Parts,
  address: Address,
  project: string,
): Promise<Event | undefined> {
  if (address.kind === 'issue') {
    // Several projects can share the issues of one project in a tracker.
    const refs = [refOf(parts.keyring, 'issue', address.key)];
    for await (const { event } of subjectsOf(parts, { type: 'issue_created', refs })) return event;
  }
  if (address.kind !== 'pull_request') return undefined;

  const refs = [refOf(parts.keyring, 'pull_request', address.number)];
  const projects = parts.setup.names.allOf('projects', project);
  const builds: Build[] = [];
  for await (const subject of subjectsOf(parts, { projects, type: 'test_result', refs })) {
    const { event, sequence } = subject;
    if (event.type !== 'test_result' || event.result === 'aborted') continue;
    const { commit, pull_request } = event.refs;
    const { order = 0, part } = event.series ?? {};
    const place = {
      order,
      arrival: sequence,
      isPart: part !== undefined,
      commit,
      head: pull_request?.head_commit,
    };
    builds.push({ event, place });
  }
  const isReplaced = ({ event, place }: Build) =>
    builds.some(
      (other) => other.event.series?.key === event.series?.key && standingOf(other.place, place) === 'newer',
    );
  return builds.find((build) => build.event.result === 'failed' && !isReplaced(build))?.event;
}
