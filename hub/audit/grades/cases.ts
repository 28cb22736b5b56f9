import type { Case, Ground } from '../../../schemas/api/accuracy.ts';
import { ofKind } from '../../../schemas/records.ts';
import { describeGrade } from '../../../text/describe.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import { isWithheldFrom } from '../../policy/access/withheld.ts';
import type { Setup } from '../../policy/setup.ts';
import type { IndexedAnswer } from '../../store/index/answers.ts';
import type { Index } from '../../store/index/index.ts';
import { isChecked, verdictOf } from '../../store/journal/grades.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';
import { summarize } from '../traces/summary.ts';
import { presentName } from './figures.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
}

const MOST_GROUNDS = 10;

async function evidenceIn(
  parts: Parts,
  id: string | undefined,
  principal: Principal,
): Promise<Ground['evidence']> {
  const trace = id === undefined ? undefined : parts.index.traces.get(id);
  if (!trace || !sees(principal, trace.project)) return undefined;
  return { trace_id: trace.trace, title: (await summarize(parts, trace, principal)).title };
}

/** An answer with the reasons for its grade. It is listed even if its trace is damaged, since it is counted. */
export async function caseOf(parts: Parts, answer: IndexedAnswer, principal: Principal): Promise<Case> {
  const { trace, route, agent, mark, score } = answer;
  const records = (await unlessDamaged(parts.journal.read(trace, ['event', 'report', 'grade']))) ?? [];
  const event = ofKind(records, 'event')[0]?.event;
  const report = ofKind(records, 'report').find((each) => each.route === route)?.report;
  const isWithheld = !!event && isWithheldFrom(principal, event);

  const all = ofKind(records, 'grade').filter((each) => each.route === route);
  const deciding = all.findLast(({ user }) => (mark ? user !== undefined : user === undefined));
  const grounds = all
    .filter((each, at) => each.user === undefined || at >= all.length - MOST_GROUNDS)
    .map(
      async (each): Promise<Ground> => ({
        time: each.time,
        grade: each.grade,
        user: each.user,
        why: describeGrade(each),
        note: isWithheld ? undefined : each.note,
        evidence: each.evidence === trace ? undefined : await evidenceIn(parts, each.evidence, principal),
      }),
    );
  const unknown =
    event && report && isChecked(event, report)
      ? 'Nobody has marked it, and nothing that came later shows whether it was right.'
      : 'Nobody has marked it, and only a person can tell.';
  return {
    trace_id: trace,
    route,
    agent,
    verdict: report ? verdictOf(report) : 'unreadable',
    project: presentName(parts, answer.project),
    time: new Date(answer.time).toISOString(),
    title: isWithheld ? '(private)' : (report?.title ?? '(its records cannot be read)'),
    grade: mark ?? score ?? 'unknown',
    mark: mark ?? 'none',
    why: deciding ? describeGrade(deciding) : unknown,
    grounds: await Promise.all(grounds),
  };
}
