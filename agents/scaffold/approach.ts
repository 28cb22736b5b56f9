import { z } from 'zod';
import type { Evidence } from '../../schemas/report.ts';
import { clip, oneLine } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { consultModel } from '../model/consult.ts';
import { checkPlace, firstProblem } from '../model/grounding.ts';
import type { Ticket } from './ticket.ts';

const TASK =
  'A developer is about to work on this issue. Read the likely files, and list the changes that it needs: up to five, each in one sentence, each at a place in an existing file.';

const Approach = z.object({
  changes: z
    .array(z.object({ file: z.string(), line: z.int().positive().optional(), change: z.string().min(1) }))
    .max(5),
});

/** A model's list of changes, each at a place that exists. */
export async function suggestApproach(
  ticket: Ticket,
  paths: string[],
  hub: Hub,
): Promise<Evidence | undefined> {
  if (paths.length === 0 || ticket.restricted) return undefined;
  const answer = await consultModel(hub, {
    task: TASK,
    evidence: { issue: clip(ticket.text, 8000), likely_files: paths },
    schema: Approach,
    tools: ['read_file', 'search_code'],
    prose: ({ changes }) => changes.map(({ change, file }) => ({ text: change, file })),
    check: ({ changes }) => firstProblem(changes, (place) => checkPlace(hub, place)),
  });
  if (!answer?.changes.length) return undefined;
  return {
    title: 'A way to do it',
    origin: 'model',
    items: answer.changes.map(
      ({ file, line, change }) => `\`${file}${line ? `:${line}` : ''}\`: ${oneLine(change, 300)}`,
    ),
  };
}
