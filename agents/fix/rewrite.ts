import { z } from 'zod';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { orRefusal, type Refusal } from '../kit/refusal.ts';
import { consultModel } from '../model/consult.ts';
import { type Attempt, type Failure, type Rewrite, troubleIn } from './attempt.ts';

const TASK = `A project's tests fail. Read the code, find the cause, and give the smallest edits that make them pass.
Keep what the suspect commits were meant to do. Never change, skip or weaken a test, or how the tests are run.
Earlier attempts were undone: your edits apply to the files as you read them.`;

const OUTPUT_CHARS = 6000;

const Answer = z.object({
  explanation: z.string().min(1).max(600).describe('The cause, and how the edits remove it'),
  edits: z
    .array(
      z.object({
        path: z.string(),
        replaces: z
          .string()
          .nullish()
          .describe('Text that occurs exactly once in the file. Null for a new file'),
        content: z.string().describe('What takes its place'),
      }),
    )
    .min(1)
    .max(20),
});

export async function patchWriting(
  { edits }: Rewrite,
  rev: string,
  hub: Hub,
): Promise<{ patch: string } | Refusal> {
  let patch = '';
  for (const { path, replaces, content } of edits) {
    const written = await orRefusal(
      hub.call('write_file', { rev, patch, path, content, replaces: replaces || undefined }),
    );
    if ('refused' in written) return { refused: `${path}: ${written.refused}` };
    patch = written.patch;
  }
  // Judged by the names that git gives, however the model spelled them.
  const { files } = await hub.call('git_status', { rev, patch });
  const test = files.find(({ path }) => isTestPath(path));
  if (test) return { refused: `${test.path} is a test; change the code that it tests` };
  return files.length > 0 ? { patch } : { refused: 'the edits change nothing' };
}

export function askForRewrite(failure: Failure, earlier: Attempt[], hub: Hub): Promise<Rewrite | undefined> {
  return consultModel(hub, {
    task: TASK,
    evidence: {
      test_output: troubleIn(failure.run).slice(-OUTPUT_CHARS),
      suspects: failure.suspects.map(({ commit, subject, reasons, files }) => ({
        commit,
        subject,
        reasons,
        files: files.slice(0, 10),
      })),
      earlier_attempts: earlier.map(({ patch, result, output }) => ({
        patch,
        result,
        output: output.slice(-OUTPUT_CHARS),
      })),
    },
    schema: Answer,
    tools: ['read_file', 'list_dir', 'search_code', 'git_diff'],
    prose: ({ explanation, edits }) => [{ text: explanation, file: edits[0]?.path }],
    async check(answer) {
      const written = await patchWriting(answer, failure.commit, hub);
      return 'refused' in written ? written.refused : undefined;
    },
  });
}
