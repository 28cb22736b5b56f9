import { z } from 'zod';
import { Severity } from './report.ts';

const LintedFile = z
  .string()
  .describe("As the linter names it, with forward slashes: often a path on the build's machine");

export const LintRun = z
  .object({
    linter: z.string(),
    folder: z.string().optional().describe("The repository's folder in which it ran, if the sender said"),
    has_failed: z.boolean().describe('It did not finish, so results may be missing'),
    unread: z.array(LintedFile).describe('The files that it could not check'),
    results: z.array(
      z.object({
        file: LintedFile,
        line: z.int().positive(),
        end_line: z.int().positive().optional(),
        severity: Severity,
        rule: z.string().optional(),
        message: z.string(),
      }),
    ),
  })
  .describe('What one linter found, less what it was told to suppress');
export type LintRun = z.infer<typeof LintRun>;
