import { z } from 'zod';
import type { Report } from '../../schemas/report.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { consultModel } from '../model/consult.ts';
import type { Analysis } from './analysis.ts';

const TASK =
  'An alert is firing. Read the diffs of the changes before it, and say in at most three sentences how one of them could cause it, and what to check first. If none could, say so and name no commit.';

const Hypothesis = z.object({
  commit: z.string().min(7).nullish().describe('One of the candidates'),
  explanation: z.string().min(1),
});

/** Adds a model's reading of the suspects. The verdict and the ranking stay those of the evidence. */
export async function withHypothesis(
  report: Report,
  { incident, releases }: Analysis,
  hub: Hub,
): Promise<Report> {
  const candidates = releases.ranked
    // The model's tools read this project's repository only.
    .filter(({ change }) => change.deployment?.project === undefined)
    .flatMap(({ commits, timing }) =>
      commits
        .slice(0, 5)
        .map(({ commit: { commit, subject }, reasons }) => ({ commit, subject, timing, reasons })),
    )
    .slice(0, 10);
  if (candidates.length === 0 || incident.resolvedAt !== undefined) return report;

  const answer = await consultModel(hub, {
    task: TASK,
    evidence: { alert: incident.alert, found: report.title, candidates },
    schema: Hypothesis,
    tools: ['git_diff', 'read_file'],
    prose: ({ explanation }) => [{ text: explanation }],
    check: ({ commit }) =>
      !commit || candidates.some((each) => each.commit.startsWith(commit))
        ? undefined
        : `${commit} is not a candidate`,
  });
  if (!answer) return report;
  const title = answer.commit
    ? `How \`${shortCommit(answer.commit)}\` could cause it`
    : 'A reading of the changes';
  return {
    ...report,
    evidence: [...report.evidence, { title, origin: 'model', text: oneLine(answer.explanation, 700) }],
  };
}
