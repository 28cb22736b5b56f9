import { z } from 'zod';
import { checked } from '../agents/kit/checked.ts';
import { completeEvent, offlineHub } from '../agents/kit/testing.ts';
import { converse } from '../agents/model/consult.ts';
import { messageOf } from '../schemas/errors.ts';
import type { Check } from '../schemas/ports/adapter.ts';
import type { ToolHandlers } from '../schemas/ports/tools.ts';
import type { ParsedArguments } from '../schemas/tools/index.ts';
import { counted } from '../text/wording.ts';

const QUESTION = {
  task: 'Read the file that the evidence names, and give the word that it holds.',
  evidence: { file: 'word.txt' },
  schema: z.object({ word: z.string() }),
  tools: ['read_file'],
} as const;

const FILE = { text: 'lantern\n', total_lines: 1 };

const ADVICE =
  'Check provider, model, apiKey and url, which for an OpenAI-compatible server ends in /v1. If it names /v1/responses or max_completion_tokens, set provider: openai-responses.';

/** Puts a question with a tool to a model, through the very code by which the agents do. */
export async function checkModel(ask: NonNullable<ToolHandlers['model']>): Promise<Check> {
  const subject = 'model';
  const event = completeEvent({ type: 'review_code' });
  let [requests, ms, hasRead] = [0, 0, false];
  const hub = offlineHub(['model', 'read_file'], {
    async model(args: ParsedArguments<'model'>) {
      const result = await ask(args, { event, project: undefined, signal: hub.signal });
      requests++;
      ms += result.duration_ms;
      return result;
    },
    read_file() {
      hasRead = true;
      return FILE;
    },
  });

  try {
    const outcome = await converse(checked(hub), QUESTION);
    if ('failure' in outcome && !outcome.wasRejected) return { subject, ok: false, detail: outcome.failure };
    const tools = hasRead ? 'and called a tool' : 'but called no tool';
    const use = 'failure' in outcome ? '; its answer was not the JSON asked for, so it may add little' : '';
    return {
      subject,
      ok: true,
      detail: `answered ${counted(requests, 'request')} in ${ms} ms, ${tools}${use}`,
    };
  } catch (error) {
    return { subject, ok: false, detail: `${messageOf(error)}. ${ADVICE}` };
  }
}
