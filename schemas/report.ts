import { z } from 'zod';
import { CommitId, Name, Timestamp } from './names.ts';
import { Rerun } from './proof.ts';
import { TestName } from './test-report.ts';
import { Workings } from './workings.ts';

const Prose = z
  .string()
  .describe('Plain text. A part between backticks is shown as code; nothing else is markup.');

/** Decides what strangers may see: a public pull request shows only what came from the repository. */
export const Origin = z.enum(['repository', 'log', 'metrics', 'ticket', 'model', 'other']);
export type Origin = z.infer<typeof Origin>;

export const Severity = z.enum(['info', 'warning', 'error']);
export type Severity = z.infer<typeof Severity>;

const lines = {
  file: z.string().optional(),
  line: z.int().positive().optional(),
  end_line: z.int().positive().optional(),
};

export const Suggestion = z.object({
  type: z
    .enum(['inline_snippet', 'diff_patch', 'full_file'])
    .describe('Lines that replace `line` to `end_line`, a patch for `git apply`, or all of `file`'),
  title: Prose.optional(),
  content: z.string(),
  ...lines,
  origin: Origin.optional(),
});
export type Suggestion = z.infer<typeof Suggestion>;

export const Finding = z.object({
  message: Prose,
  severity: Severity.default('info'),
  ...lines,
  rule: z.string().optional(),
  test: TestName.optional().describe('The failed test that it is about'),
  suggestion: Suggestion.optional(),
  origin: Origin.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Evidence = z.object({
  title: Prose,
  origin: Origin.default('other'),
  text: Prose.optional(),
  items: z.array(Prose).optional(),
  table: z.object({ columns: z.array(z.string()), rows: z.array(z.array(Prose)) }).optional(),
  code: z.string().optional(),
  language: z.string().optional(),
  url: z.string().optional(),
  series: z
    .array(z.tuple([z.number(), z.number()]))
    .optional()
    .describe('Epoch seconds and values, to plot'),
  marks: z
    .array(z.object({ time: z.number(), label: z.string() }))
    .optional()
    .describe('Moments to mark in the plot, in epoch seconds'),
});
export type Evidence = z.infer<typeof Evidence>;

export const Suspect = z.object({ commit: CommitId, reasons: z.array(Prose) });
export type Suspect = z.infer<typeof Suspect>;

export const CommitStatus = z
  .object({
    name: Name.describe('Follows "signalbox/"'),
    state: z.enum(['failure', 'pending', 'success']).describe('These are listed from worst to best'),
  })
  .describe("In a project with a gate, it is set on the event's commit, with the report's title as its text");
export type CommitStatus = z.infer<typeof CommitStatus>;

export const Report = z
  .object({
    title: Prose.min(1).describe('The answer, in one line'),
    verdict: z.string().optional().describe('The answer in a word, such as "new", "flaky" or "unknown"'),
    all_clear: z.boolean().optional().describe('Nothing is wrong: this updates a comment, but starts none'),
    provisional: z
      .boolean()
      .optional()
      .describe(
        "It is too early to say: this updates a comment until the build's next report, but starts none",
      ),
    if_quiet: z
      .object({
        title: Prose.min(1),
        summary: Prose.optional(),
        not_run: z
          .array(z.string())
          .describe("Ids from test_history. The thread's earlier reports give their names"),
      })
      .optional()
      .describe(
        "What a pull request's comment says instead, if the project's `quietAfter` passes with no further report",
      ),
    silent: z
      .boolean()
      .optional()
      .describe('There is nothing to say: this neither starts nor changes a comment'),
    status: CommitStatus.optional(),
    confidence: z.number().min(0).max(1).optional(),
    summary: Prose.optional(),
    tally: Prose.optional().describe(
      "An upload's count of its whole build so far. Where a summary has these words, a comment shows the build's latest instead",
    ),
    findings: z.array(Finding).default([]),
    evidence: z.array(Evidence).default([]),
    suspects: z
      .array(Suspect)
      .default([])
      .describe('Best first. They link traces; say what matters in the evidence.'),
    cause: z
      .object({
        key: z.string(),
        service: z.string().optional().describe('In which the trouble began'),
        project: z.string().optional().describe("That service's, if it is not the event's"),
        since: Timestamp,
      })
      .optional()
      .describe('Alerts whose causes are equal, and began within 15 minutes of each other, share a ticket'),
    suggestions: z.array(Suggestion).default([]),
    reruns: z.array(Rerun).optional().describe("Counts only in a build's own proof"),
    workings: Workings.optional(),
  })
  .describe("An agent's answer to an event");
export type Report = z.infer<typeof Report>;
export type ReportInput = z.input<typeof Report>;
