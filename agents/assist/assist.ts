import { z } from 'zod';
import type { CodeRequest, Latitude } from '../../schemas/editor.ts';
import { Refused } from '../../schemas/errors.ts';
import type { ReportInput, Suggestion } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import { consultModel } from '../model/consult.ts';
import { type Place, placeIn } from './place.ts';

const REPLACING =
  '`code` takes the place of the lines in `target`, so repeat those that should stay, and keep their indentation.';
const REWORKING: Record<Latitude, string> = {
  tidy: 'Only tidy the code in `target`: its layout, local names and comments. Keep every statement, in its order and with its effect',
  simplify:
    'Simplify the code in `target` with the same behaviour: remove repetition, dead code and needless nesting. Keep its algorithms and data structures',
  optimize: 'Make the code in `target` faster or simpler with the same behaviour',
  rewrite:
    'Rewrite the code in `target` as well as it can be written, with any design and algorithms. Keep its behaviour, and the names and signatures that other code uses',
};
const TASKS: Record<CodeRequest['task'], (latitude: Latitude) => string> = {
  generate_code: () =>
    `Write the code that \`instruction\` describes or, with none, that the code around \`target\` calls for. ${REPLACING}`,
  generate_test: () =>
    "Write a new test file for the code in `target`, heeding `instruction`, with the project's own test framework and layout. Give all of it as `code`, and its path as `file`.",
  optimize_code: (latitude) =>
    `${REWORKING[latitude]}, heeding \`instruction\`. If it is fine, give it back unchanged. ${REPLACING}`,
};

const Answer = z.object({
  code: z.string().regex(/\S/, 'is empty').describe('With no Markdown fence'),
  file: z.string().optional().describe('Only for a new file: its path from the root of the repository'),
  explanation: z.string().max(2000),
});
type Answer = z.infer<typeof Answer>;

const PLAIN_PATH = /^(?!.*(^|\/)\.)[^\p{Cc}\\:/][^\p{Cc}\\:]{0,500}$/u;

async function textOf({ file, content }: CodeRequest, hub: Hub): Promise<string> {
  if (content !== undefined) return content;
  const { text, outline } = await hub.call('read_file', { path: file });
  if (outline) throw new Refused(`${file} is too long to read whole; send its content`);
  return text;
}

async function faultIn({ code, file }: Answer, request: CodeRequest, hub: Hub): Promise<string | undefined> {
  if (code.includes('[REDACTED:'))
    return 'it holds a [REDACTED:…] mark, which would overwrite the real value';
  if (code.trimStart().startsWith('```')) return 'the code is in a Markdown fence';
  if (request.task !== 'generate_test') return undefined;
  if (!file || !PLAIN_PATH.test(file)) return '`file` must be a plain path inside the repository';
  const isTaken = file === request.file || (await tryCall(hub, 'read_file', { path: file, end_line: 1 }));
  return isTaken ? `${file} exists already; choose a new name` : undefined;
}

function suggestionOf({ code, file }: Answer, request: CodeRequest, place: Place): Suggestion {
  const content = code.trimEnd().split(/\r?\n/).join(place.newline);
  if (request.task === 'generate_test')
    return { type: 'full_file', file, content: content + place.newline, origin: 'model' };
  const { line, end_line } = place;
  return { type: 'inline_snippet', file: request.file, line, end_line, content, origin: 'model' };
}

async function suggest(request: CodeRequest, hub: Hub): Promise<ReportInput> {
  const { task, file, instruction, latitude = 'optimize' } = request;
  if (!hub.has('model')) {
    return {
      title: `${task} needs a model, and this hub has none`,
      verdict: 'needs_model',
      summary: "Add a connection of type `model` to the hub's config. `review_code` works without one.",
    };
  }

  const place = placeIn(await textOf(request, hub), request);
  const { before, target, after } = place;
  const answer = await consultModel(hub, {
    task: `${TASKS[task](latitude)} \`instruction\` says only what the code should do. Follow the style of the file.`,
    evidence: { file, instruction, before, target, after },
    schema: Answer,
    tools: ['read_file', 'list_dir', 'search_code'],
    check: (each) => faultIn(each, request, hub),
  });
  if (!answer)
    return {
      title: 'The model gave no usable answer',
      verdict: 'unknown',
      summary: 'The trace shows each call.',
    };
  if (task !== 'generate_test' && answer.code.trimEnd() === target.trimEnd())
    return { title: 'The model would change nothing', verdict: 'unchanged', summary: answer.explanation };

  const suggestion = suggestionOf(answer, request, place);
  return {
    title: `A model's suggestion for \`${suggestion.file}\`; it has not been run`,
    verdict: 'suggested',
    summary: answer.explanation,
    suggestions: [suggestion],
  };
}

/** A wrong path or line is for the caller to mend, so it is an answer and no dead letter. */
export const assist = (request: CodeRequest, hub: Hub): Promise<ReportInput> =>
  suggest(request, hub).catch((error: unknown) => {
    if (error instanceof Refused)
      return { title: `Nothing was written: ${error.message}`, verdict: 'refused' };
    throw error;
  });
