import { type Evidence, Report, type Suggestion } from '../../schemas/report.ts';
import { nameOf } from '../../text/paths.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import type { Draft } from './draft.ts';
import { patchAdding } from './patch.ts';
import type { SimilarChange } from './similar.ts';
import type { Ticket } from './ticket.ts';

export interface Plan {
  ticket: Ticket;
  /** Best first. Unset if the repository could not be read. */
  files?: { path: string; reasons: string[]; score: number }[];
  similar: SimilarChange[];
  approach?: Evidence;
  draft: Draft;
}

/** With a smaller share of the likelihood, the first file is right only about half the time. */
const CLEAR_LEAD = 0.35;

function titleOf({ ticket, files, draft: { tests, source } }: Plan): string {
  const start = files?.[0]?.path;
  if (ticket.isVague) return `${ticket.key} needs more detail${start ? `; it may concern \`${start}\`` : ''}`;
  if (!start) return `${ticket.key}: where to start is unknown`;
  const pending = tests ? `, with ${counted(ticket.cases.length, `pending ${tests.framework} test`)}` : '';
  const beside = source ? ` and add \`${nameOf(source.path)}\`` : '';
  const doubt = (files?.[0]?.score ?? 0) < CLEAR_LEAD ? 'perhaps ' : '';
  return `${ticket.key}: ${doubt}start in \`${start}\`${beside}${pending}`;
}

function gapOf({ ticket, files, draft }: Plan): string[] {
  if (!files) return ['No repository could be read for this issue, so there are no files to point to.'];
  if (files.length === 0)
    return ['Nothing in the code matches its words. Which screen, endpoint or class does it concern?'];
  const lacksTests = ticket.cases.length > 0 && !draft.tests;
  return lacksTests
    ? ['No tests were drafted: these files have no test framework that Signalbox can write for.']
    : [];
}

function evidenceOf({ ticket, files = [], similar, approach, draft }: Plan): Evidence[] {
  const lists: Evidence[] = [
    {
      title: draft.source ? 'Existing files that it concerns' : 'Files to change, most likely first',
      origin: 'repository',
      items: files.map(({ path, reasons }) => `\`${path}\`: ${reasons.slice(0, 2).join('; ')}`),
    },
    {
      title: 'Similar earlier changes',
      origin: 'repository',
      items: similar.map(({ commit, subject }) => `\`${shortCommit(commit)}\` ${oneLine(subject, 100)}`),
    },
    {
      title: 'Tests to write',
      origin: 'ticket',
      items: draft.tests ? [] : ticket.cases.map(({ title }) => oneLine(title)),
    },
  ];
  return lists.concat(approach ?? []).filter(({ items }) => items?.length);
}

function suggestionsOf({ tests, source, example }: Draft): Suggestion[] {
  const files = [source, tests].filter((file) => file !== undefined);
  if (files.length === 0) return [];
  const title = `Start with \`git apply\`${example ? `; the tests follow \`${example}\`` : ''}`;
  return [{ type: 'diff_patch', title, content: patchAdding(files), origin: 'ticket' }];
}

export const silenceOn = ({ key }: Ticket): Report =>
  Report.parse({
    title: `${key} does not seem to be about code`,
    verdict: 'no_code',
    silent: true,
    summary: 'Too little in it speaks of software, so it gets no comment.',
  });

export function reportOn(plan: Plan): Report {
  const { ticket, files } = plan;
  const located = files?.length ? 'ready' : 'unknown';
  return Report.parse({
    title: titleOf(plan),
    verdict: ticket.isVague ? 'needs_detail' : located,
    findings: [...ticket.questions, ...gapOf(plan)].map((message) => ({ message })),
    evidence: evidenceOf(plan),
    suggestions: suggestionsOf(plan.draft),
  });
}
