import { EDITOR } from '../../../schemas/editor.ts';
import { now, type RecordOf } from '../../../schemas/records.ts';
import { destinationsOf, openDelivery } from '../../policy/destinations.ts';
import type { Setup } from '../../policy/setup.ts';
import { nextStep } from '../../queue/steps.ts';
import { refOf, refsOf } from '../../store/index/refs.ts';
import type { TraceTask } from '../../store/index/tasks.ts';
import { answerFactsOf } from '../../store/journal/grades.ts';
import type { Entry } from '../../store/journal/journal.ts';
import type { RunRecord } from '../../store/journal/run-record.ts';
import type { Keyring } from '../../store/keys/keyring.ts';

const LINKED_SUSPECTS = 3;

type Answer = Pick<RecordOf<'report'>, 'version' | 'report' | 'calls'>;

/** The one entry that ends a run and opens its replies, so that there is never a report without them. */
export function reported(
  { setup, keyring }: { setup: Setup; keyring: Keyring },
  task: TraceTask,
  { event, original, route }: RunRecord,
  answer: Answer,
): Entry {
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

  if (event.source.component === EDITOR) return step;
  const suspects = answer.report.suspects
    .slice(0, LINKED_SUSPECTS)
    .map(({ commit }) => refOf(keyring, 'suspect', commit));
  const refs = event === original ? suspects : [...suspects, ...refsOf(keyring, event)];
  return refs.length > 0 ? { ...step, refs } : step;
}
