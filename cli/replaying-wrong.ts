import type { Accuracy, Case, Cases } from '../schemas/api/accuracy.ts';
import type { RunReplay } from '../schemas/api/replay.ts';
import { Refused } from '../schemas/errors.ts';
import { counted, oneLine } from '../text/wording.ts';
import type { HubClient } from './hub-client.ts';
import { type Choice, replayEach, replayFromHub } from './replaying.ts';
import { table } from './terminal/output.ts';

const PAGE = 200;
const LISTED = 50;
/** Worst first. */
const RESULTS = { repeated: 'given again', undecided: 'undecided', changed: 'no longer given' };

interface Retried extends Pick<Case, 'trace_id' | 'route' | 'agent' | 'verdict'> {
  result: keyof typeof RESULTS;
  /** Why it is undecided, or else why it was wrong. */
  why: string;
  run?: RunReplay;
}

export interface WrongReplay {
  ok: boolean;
  cases: Retried[];
}

/** An agent that was refused what it asked for instead of the recorded calls answers otherwise for that reason alone. */
function resultOf(run: RunReplay | undefined, why: string): Pick<Retried, 'result' | 'why'> {
  if (run?.same_answer === undefined) return { result: 'undecided', why: run?.error ?? 'it gave no report' };
  if (run.same_answer) return { result: 'repeated', why };
  return run.divergence && run.unused.length > 0
    ? { result: 'undecided', why: `its call of ${run.divergence.tool} was not recorded` }
    : { result: 'changed', why };
}

export async function replayWrong(
  hub: HubClient,
  period: { since: string; project?: string },
  choice: Choice,
): Promise<WrongReplay> {
  const scope = { ...period, agent: choice.agent };
  // Neither half a list nor a misspelt name may pass for a clean result in someone's CI.
  const { figures, unread } = await hub.call<Accuracy>('GET', '/accuracy', scope);
  if (unread > 0)
    throw new Refused(`The hub has yet to read ${counted(unread, 'older report')}. Try again later.`);
  if (figures.length === 0)
    throw new Refused(
      `That period has no answer${choice.agent ? ` by ${choice.agent}` : ''}, right or wrong.`,
    );

  const wrong: Case[] = [];
  let before: string | undefined;
  do {
    const page = await hub.call<Cases>('GET', '/accuracy/cases', {
      ...scope,
      grade: 'wrong',
      limit: PAGE,
      before,
    });
    wrong.push(...page.cases);
    before = page.next;
  } while (before !== undefined);

  const cases: Retried[] = [];
  const nameOf = ({ trace_id, route, agent, verdict }: Case) => ({ trace_id, route, agent, verdict });
  await replayEach(
    wrong,
    async (each) => {
      const { runs } = await replayFromHub(hub, each.trace_id, { ...choice, agent: each.agent });
      const run = runs.find(({ route }) => route === each.route);
      cases.push({ ...nameOf(each), ...resultOf(run, each.why), run });
    },
    (each, why) => cases.push({ ...nameOf(each), result: 'undecided', why }),
  );
  const rank = ({ result }: Retried) => Object.keys(RESULTS).indexOf(result);
  cases.sort((a, b) => rank(a) - rank(b) || a.trace_id.localeCompare(b.trace_id));
  return { ok: cases.every(({ result }) => result === 'changed'), cases };
}

export function describeWrong({ cases }: WrongReplay): string {
  if (cases.length === 0) return 'No answer of that period is known to be wrong.';
  const rows = cases
    .slice(0, LISTED)
    .map(({ trace_id, agent, verdict, result, why }) => [
      trace_id,
      agent,
      verdict,
      RESULTS[result],
      oneLine(why),
    ]);
  const counts = Object.entries(RESULTS).flatMap(([result, words]) => {
    const { length } = cases.filter((each) => each.result === result);
    return length > 0 ? `${length.toLocaleString('en')} ${words}` : [];
  });
  return [
    table(['TRACE', 'AGENT', 'WAS', 'NOW', 'WHY'], rows),
    ...(cases.length > LISTED ? ['… --json gives them all'] : []),
    `\n${counted(cases.length, 'wrong answer')}: ${counts.join(', ')}.`,
  ].join('\n');
}
