import { EDITOR } from '../../../schemas/editor.ts';
import type { Event } from '../../../schemas/events.ts';
import { now, type RecordOf } from '../../../schemas/records.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { destinationsOf, openDelivery } from '../../policy/destinations.ts';
import type { Setup } from '../../policy/setup.ts';
import { nextStep } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf, refsOf } from '../../store/index/refs.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import { answerFactsOf } from '../../store/journal/grades.ts';
import type { Entry } from '../../store/journal/journal.ts';
import type { RunRecord } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { reviewTraces } from '../intake/review-again.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
}

const LINKED_SUSPECTS = 3;

type Answer = Pick<RecordOf<'report'>, 'version' | 'report' | 'calls'>;

/** A pull request's commit is reviewed again for each linter's upload, and that is still one answer. */
function repeatsOf(parts: Parts, event: Event): string[] {
  const { project, refs, trace_id } = event;
  const number = traitsOf(event).ownPullRequest;
  if (number === undefined || !project || !refs.commit) return [];
  const found = reviewTraces(parts, project, [
    ['commit', refs.commit],
    ['pull_request', number],
  ]);
  return found.map(({ trace }) => trace).filter((trace) => trace !== trace_id);
}

/** The one entry that ends a run and opens its replies, so that there is never a report without them. */
export function reported(
  parts: Parts,
  task: TraceTask,
  { event, original, route }: RunRecord,
  answer: Answer,
): Entry {
  const { setup, keyring } = parts;
  const { destinations, undeliverable } = destinationsOf(setup, event, route, answer.report);
  const step = nextStep(task, { state: 'done' }, [
    {
      kind: 'report',
      time: now(),
      route: route.id,
      agent: route.agent,
      ...answer,
      destinations,
      ...(undeliverable.length > 0 && { undeliverable }),
    },
  ]);
  step.tasks.push(...destinations.map((destination) => openDelivery(route.id, destination)));
  step.answer = answerFactsOf(keyring, event, answer.report);
  const replaces = step.answer.routine ? [] : repeatsOf(parts, event);
  if (replaces.length > 0) step.answer.replaces = replaces;

  if (event.source.component === EDITOR) return step;
  const suspects = answer.report.suspects
    .slice(0, LINKED_SUSPECTS)
    .map(({ commit }) => refOf(keyring, 'suspect', commit));
  const refs = event === original ? suspects : [...suspects, ...refsOf(keyring, event)];
  return refs.length > 0 ? { ...step, refs } : step;
}
