import type { Address } from '../../schemas/address.ts';
import { isAskedFor } from '../../schemas/asked-for.ts';
import type { Event, TestResultEvent } from '../../schemas/events.ts';
import { loadSubject, type Subject } from '../chains/subject.ts';
import type { Core } from '../core.ts';
import { refOf } from '../index/refs.ts';
import type { TraceFilter } from '../index/traces.ts';
import { type Place, standingOf } from '../order/newer.ts';

const MOST_TRACES = 100;

interface Build {
  event: TestResultEvent;
  place: Place;
}

/** Newest first. */
async function* subjectsOf(core: Core, filter: Omit<TraceFilter, 'limit'>): AsyncIterable<Subject> {
  for (const trace of core.index.traces.find({ ...filter, limit: MOST_TRACES })) {
    const subject = await loadSubject(core, trace);
    if (subject && !isAskedFor(subject.event)) yield subject;
  }
}

/** What a command in a thread is about: the issue itself, or the pull request's latest failed build that has not passed since. */
export async function eventBehind(core: Core, address: Address, project: string): Promise<Event | undefined> {
  if (address.kind === 'issue') {
    // Several projects can share the issues of one Jira project.
    const refs = [refOf(core.keyring, 'issue', address.key)];
    for await (const { event } of subjectsOf(core, { type: 'issue_created', refs })) return event;
  }
  if (address.kind !== 'pull_request') return undefined;

  const refs = [refOf(core.keyring, 'pull_request', address.number)];
  const projects = core.site.names.allOf('projects', project);
  const builds: Build[] = [];
  for await (const subject of subjectsOf(core, { projects, type: 'test_result', refs })) {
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
