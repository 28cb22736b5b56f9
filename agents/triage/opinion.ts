import { z } from 'zod';
import type { Finding, Suggestion } from '../../schemas/report.ts';
import { clip, oneLine } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { consultModel } from '../model/consult.ts';
import { checkCommit, checkPatch, checkPlace, firstProblem, Patch } from '../model/grounding.ts';
import type { Cause } from './cause.ts';
import type { Leads } from './leads.ts';

const TASK = `A build has failed. From the evidence and the repository, say in one or two sentences why it fails.
If you are sure of a small fix, give it as a patch. Never weaken, skip or delete a test to make it pass.`;

const FAILURE_CHARS = 6000;
const MAX_PATCH_CHARS = 4000;
const COMMIT_ID = /\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}\b/g;

const Answer = z.object({
  explanation: z.string().min(1).max(600),
  file: z.string().nullish().describe('Where the fault is'),
  line: z.int().positive().nullish(),

  patch: Patch.nullish(),
});

export interface Opinion {
  finding: Finding;
  suggestion?: Suggestion;
}

async function problemWith({ explanation, file, line, patch }: z.output<typeof Answer>, hub: Hub) {
  if (patch && patch.length > MAX_PATCH_CHARS) return 'the patch is too long for a comment; leave it out';
  return (
    (file && (await checkPlace(hub, { file, line: line ?? undefined }))) ||
    (await firstProblem(explanation.match(COMMIT_ID) ?? [], (commit) => checkCommit(hub, commit))) ||
    (patch && (await checkPatch(hub, patch))) ||
    undefined
  );
}

/** A model's explanation of the first cause, and perhaps its patch. It never changes the verdict. */
export async function askModel(
  cause: Cause,
  { source, suspects, hunk }: Leads,
  hub: Hub,
): Promise<Opinion | undefined> {
  if (!cause.text) return undefined;
  const answer = await consultModel(hub, {
    task: TASK,
    evidence: {
      failure: clip(cause.text, FAILURE_CHARS),
      source: source && { place: source.title, lines: source.code },
      suspects: suspects.map(({ commit, subject, reasons }) => ({ commit, subject, reasons })),
      patch_that_undoes_the_first_suspect: hunk.suggestion?.content,
    },
    schema: Answer,
    tools: ['read_file', 'list_dir', 'git_diff'],
    prose: ({ explanation, file }) => [{ text: explanation, file }],
    check: (candidate) => problemWith(candidate, hub),
  });
  if (!answer) return undefined;

  const { explanation, file, line, patch } = answer;
  const place = file ? { file, line: line ?? undefined } : {};
  return {
    finding: { message: oneLine(explanation, 600), severity: 'info', ...place, origin: 'model' },
    suggestion: patch
      ? { type: 'diff_patch', title: 'A possible fix', content: patch, origin: 'model' }
      : undefined,
  };
}
