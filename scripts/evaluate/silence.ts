import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plainFromWiki } from '../../adapters/jira/text/from-wiki.ts';
import { rankFiles } from '../../agents/analysis/locate/index.ts';
import { isAboutCode } from '../../agents/scaffold/about-code.ts';
import { readTicket } from '../../agents/scaffold/ticket.ts';
import { type Case, hubsIn } from './locate.ts';
import { casesIn, type Trial } from './trials.ts';

/** Made up, and labelled, by a model. */
interface Written {
  /** The repository whose code it is about, if any. */
  code_in?: string;
  kind: string;
  summary: string;
  description: string;
}

const WRITTEN_SETS = ['tuned-on', 'held-out'];
/** Those whose subjects come closest to office work. Each ticket with no code in it is tried on all of them. */
const REPOSITORIES = [
  'macrozheng/mall',
  'yangzongzhuan/RuoYi-Vue',
  'prometheus/alertmanager',
  'healthchecks/healthchecks',
];

export const writtenTickets = (set: string): Written[] =>
  readFileSync(new URL(`tickets/${set}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export async function getsComment(
  issue: Written,
  hub: Trial<unknown>['hub'],
  rev?: string,
): Promise<boolean> {
  const ticket = readTicket({
    key: 'A-1',
    project: 'A',
    labels: [],
    components: [],
    restricted: false,
    ...issue,
  });
  return isAboutCode(ticket, await rankFiles(hub, { text: ticket.text, rev }));
}

export default async function evaluateSilence(dataDir: string, reposDir: string) {
  const hubOf = hubsIn(reposDir);
  const outcomes = new Map<string, boolean[]>();
  const add = (measure: string, isWrong: boolean) =>
    outcomes.set(measure, [...(outcomes.get(measure) ?? []), isWrong]);

  for (const set of WRITTEN_SETS)
    for (const ticket of writtenTickets(set)) {
      const repos = ticket.code_in ? [ticket.code_in] : REPOSITORIES;
      const comments = await Promise.all(repos.map((repo) => getsComment(ticket, hubOf(repo))));
      if (ticket.code_in) add(`About code, but silenced: ${set}`, !comments.includes(true));
      else add(`No code, but a comment in any repository: ${set}`, comments.includes(true));
    }

  for (const [index, { repo, base_commit, issue }] of casesIn<Case>(join(dataDir, 'locate')).entries()) {
    // The data has no issue types, and a task is the type that says least.
    const ticket = { kind: 'Task', summary: issue.title, description: plainFromWiki(issue.description) };
    add(
      `Real issues silenced: ${WRITTEN_SETS[index % 2]}`,
      !(await getsComment(ticket, hubOf(repo), base_commit)),
    );
  }
  return [...outcomes].map(([measure, wrong]) => ({
    measure,
    result: String(wrong.filter(Boolean).length),
    cases: wrong.length,
  }));
}
