import { z } from 'zod';
import { Accuracy, Case, Cases } from '../../../schemas/api/accuracy.ts';
import { BadInput, Forbidden, NotFound } from '../../../schemas/errors.ts';
import { Grade, Mark } from '../../../schemas/grades.ts';
import { Name, TraceId } from '../../../schemas/names.ts';
import { caseOf } from '../../audit/grades/cases.ts';
import { Figures } from '../../audit/grades/figures.ts';
import { findTrace, projectsFor } from '../../audit/traces/summary.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import { isWithheldFrom } from '../../policy/access/withheld.ts';
import { eventOf } from '../../policy/order/series.ts';
import type { Setup } from '../../policy/setup.ts';
import type { AnswerFilter, IndexedAnswer } from '../../store/index/answers.ts';
import type { Index } from '../../store/index/index.ts';
import { hashOfVerdict, recordGrade } from '../../store/journal/grades.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';
import { Moment } from './moment.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const Scope = z.object({
  since: Moment.prefault('30d'),
  project: Name.optional(),
  agent: Name.optional(),
  verdict: z.string().max(100).optional(),
});

const Cursor = z
  .string()
  .regex(/^\d+\.[0-9a-f]+\../, 'give the `next` of the page before')
  .transform((text) => {
    const [time, trace = '', ...route] = text.split('.');
    return { time: Number(time), trace, route: route.join('.') };
  });

function filterFor(
  parts: Parts,
  { project, verdict, ...rest }: z.output<typeof Scope>,
  principal: Principal,
) {
  const projects = project
    ? parts.setup.names.allOf('projects', project).filter((name) => sees(principal, name))
    : (projectsFor(parts, principal) ?? parts.index.traces.projects());
  return {
    ...rest,
    projects,
    verdict: verdict && hashOfVerdict(parts.keyring, verdict),
  } satisfies AnswerFilter;
}

function theOne(
  answers: IndexedAnswer[],
  { agent, route }: { agent?: string; route?: string },
): IndexedAnswer {
  const found = answers.filter(
    (each) => (agent ?? each.agent) === each.agent && (route ?? each.route) === each.route,
  );
  const [answer, another] = found;
  if (!answer) throw new NotFound(`that trace holds no ${agent || route ? 'such ' : ''}answer`);
  if (!another) return answer;
  const choices = found.map((each) => `${each.agent} (route ${each.route})`).join(', ');
  throw new BadInput(`that trace holds several answers, so name the agent or the route: ${choices}`);
}

export function accuracy(parts: Parts): Feature {
  const { index, journal } = parts;
  const figures = new Figures(parts);
  const casesOf = (answers: IndexedAnswer[], principal: Principal) =>
    Promise.all(answers.map((answer) => caseOf(parts, answer, principal)));

  const count = operation({
    method: 'GET',
    path: '/accuracy',
    summary: 'Count the right, wrong and unknown answers of each agent, verdict and project',
    permission: 'view',
    input: Scope,
    output: Accuracy,
    async run(scope, principal) {
      const filter = filterFor(parts, scope, principal);
      const unread = index.answers.countUnread(filter);
      return { figures: await figures.of(filter), unread };
    },
  });

  const list = operation({
    method: 'GET',
    path: '/accuracy/cases',
    summary: 'List the answers behind a figure, newest first, with the reasons for their grades',
    permission: 'view',
    input: Scope.extend({
      grade: Grade.optional(),
      before: Cursor.optional(),
      limit: z.coerce.number().int().min(1).max(200).default(50),
    }),
    output: Cases,
    async run({ grade, before, limit, ...scope }, principal) {
      const found = index.answers.find({ ...filterFor(parts, scope, principal), grade }, limit + 1, before);
      const last = found.length > limit ? found[limit - 1] : undefined;
      return {
        cases: await casesOf(found.slice(0, limit), principal),
        next: last && `${last.time}.${last.trace}.${last.route}`,
      };
    },
  });

  const ofTrace = operation({
    method: 'GET',
    path: '/traces/:id/grades',
    summary: "Give the grade of each of a trace's answers",
    permission: 'view',
    input: z.object({ id: TraceId }),
    output: Cases,
    async run({ id }, principal) {
      await findTrace(parts, id, principal);
      return { cases: await casesOf(index.answers.ofTrace(id), principal) };
    },
  });

  const mark = operation({
    method: 'POST',
    path: '/traces/:id/mark',
    summary: 'Mark an answer right or wrong, or take its mark back',
    permission: 'develop',
    input: z.object({
      id: TraceId,
      mark: Mark,
      agent: Name.optional().describe('Needed if several agents answered'),
      route: z.string().optional().describe('Needed if one agent answered on several routes'),
      note: z.string().trim().max(1000).optional(),
    }),
    output: Case,
    async run({ id, mark, note, ...wanted }, principal) {
      await findTrace(parts, id, principal);
      // The report may have come from another hub a moment ago.
      await journal.caughtUp();
      const answer = theOne(index.answers.ofTrace(id), wanted);
      const event = await eventOf(parts, id);
      if (event && isWithheldFrom(principal, event))
        throw new Forbidden('this answer is private, so only those who may read it can mark it');
      const given = { grade: mark, user: principal.name, note: parts.setup.redact(note) || undefined };
      await recordGrade(parts, answer, given);
      return caseOf(parts, theOne(index.answers.ofTrace(id), answer), principal);
    },
  });

  return { operations: [count, list, ofTrace, mark] };
}
