import { z } from 'zod';

export const TestCase = z.object({
  class_name: z.string(),
  name: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  message: z.string().optional(),
  details: z.string().optional().describe('The stack trace or failure body'),
  output: z.string().optional().describe('The end of what the test, or else its suite, printed'),
  failed_attempts: z.int().optional().describe('Set when the runner tried the test more than once'),
  job: z.string().optional().describe('The job or artifact that reported it, if the build has several'),
  age: z.int().optional().describe('For how many builds of this job it has failed, this one included'),
});
export type TestCase = z.infer<typeof TestCase>;

export const TestName = TestCase.pick({ class_name: true, name: true });
export type TestName = z.infer<typeof TestName>;

export const ClassOutcomes = z.object({
  class_name: z.string(),
  passed: z.array(z.string()).describe('Includes the tests that passed only on a rerun'),
  failed: z.array(z.string()),
  skipped: z.array(z.string()),
});
export type ClassOutcomes = z.infer<typeof ClassOutcomes>;

export const TestReport = z.object({
  total: z.int(),
  failed: z.int(),
  skipped: z.int(),
  failures: z
    .array(TestCase)
    .describe('Long reports are cut. A suite that could not start is listed as "<init>", and not counted'),
  flaky: z.array(TestCase).describe('Tests that failed and then passed on a rerun'),
  outcomes: z
    .array(ClassOutcomes)
    .optional()
    .describe(
      'The name of every test, never cut; left out when the source gave only counts. A class or a name may recur',
    ),
});
export type TestReport = z.infer<typeof TestReport>;
