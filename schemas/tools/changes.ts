import { z } from 'zod';
import type { Project } from '../config/project.ts';
import { LONGEST_COMMAND_MS } from '../config/sandbox.ts';
import { CommitId } from '../names.ts';
import { TestCase, TestReport } from '../test-report.ts';
import type { ToolContracts } from './contract.ts';
import { forgeTools } from './forge.ts';

export const LONGEST_PATCH = 500_000;
const MOST_UNSEEN_LINES = 200;
export const MOST_SELECTED_TESTS = 50;
const MOST_TIMES = 5;
/** From the default branch, the commit, and the commit with its patch. */
const MOST_INSTALLS = 3;
/** For fetching the repository and unpacking it. */
const PREPARATION_MS = 5 * 60_000;

const Patch = z.string().max(LONGEST_PATCH);

/** The hub keeps no working copy: an agent's edits are a patch that it carries from call to call. */
const edited = {
  rev: z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe("The event's commit, or else the default branch, unless set"),
  patch: Patch.default('').describe('The edits so far, as a unified diff against `rev`'),
};

export interface Extent {
  deletes: boolean;
  lines: number;
}

/** What a person who reads the patch would take it to do. */
export function extentOf(patch: string): Extent {
  const count = (pattern: RegExp) => patch.match(pattern)?.length ?? 0;
  return {
    deletes: /^(deleted file mode|rename from|\+\+\+ \/dev\/null)/m.test(patch),
    lines: count(/^[+-]/gm) - 2 * count(/^--- .*\n\+\+\+ .*\n@@ /gm),
  };
}

/** What makes a change too much to go unseen. */
export const concernsAbout = ({ deletes, lines }: Extent): string[] => [
  ...(deletes ? ['The patch deletes a file.'] : []),
  ...(lines > MOST_UNSEEN_LINES ? [`The patch changes ${lines.toLocaleString('en')} lines.`] : []),
];

/** Where a project's pull requests are opened, if anywhere. */
export const forgeOf = (project: Project | undefined): string | undefined =>
  project?.repo?.name ? project.repo.forge : undefined;

const WriteFile = z.strictObject({
  ...edited,
  path: z.string().min(1).max(4096).describe('From the root of the repository'),
  content: Patch.nullable().describe('The new text. Null deletes the file'),
  replaces: Patch.min(1)
    .optional()
    .describe(
      'Text that occurs once in the file, for `content` to replace. Left out, the whole file is written',
    ),
});

const TestName = TestCase.pick({ class_name: true, name: true });
export type TestName = z.infer<typeof TestName>;

const CommandRun = z.object({
  exit_code: z.int().nullable().describe('Null if it was stopped'),
  stopped: z.enum(['time', 'memory', 'output']).optional().describe('The limit that it reached'),
  output: z.string().describe('Standard output and error. Of much, the beginning and the end'),
  install_failed: z.boolean().optional().describe('The command did not run: this is how the install ended'),
  tests: TestReport.optional().describe('If it wrote or printed a report that can be read'),
});
export type CommandRun = z.infer<typeof CommandRun>;

const RunCommand = z.strictObject({
  ...edited,
  command: z
    .string()
    .trim()
    .regex(/^[^\0]{1,10000}$/, 'give a command of up to 10,000 characters')
    .optional()
    .describe("For `sh -c`. The project's test command unless set"),
  service: z
    .string()
    .optional()
    .describe("One of the sandbox's services. The one that the event is about, unless set"),
  only: z
    .array(
      TestName.refine(
        ({ class_name, name }) => /^[^\0]{0,1000}$/.test(class_name + name),
        'give a shorter name',
      ),
    )
    .max(MOST_SELECTED_TESTS)
    .default([])
    .describe('Keeps the run to these tests, as a report names them, where the runner allows it'),
  times: z.int().min(1).max(MOST_TIMES).default(1).describe('How often to run it, each time afresh'),
});

const { base, title, draft } = forgeTools.open_pull_request.input.shape;

const ProposeChange = z.strictObject({
  rev: CommitId.describe('The commit that the patch applies to. It must be on `base`'),
  patch: Patch.min(1),
  base,
  title: title.max(200).describe('Of the commit and the pull request. Anyone may get to read it'),
  body: z
    .string()
    .max(20_000)
    .default('')
    .describe('Plain text. Left out unless the repository is known to be private'),
  draft,
});

// Where the project lacks what a tool needs, nobody is asked: the call is refused anyway.
export const changeTools = {
  git_status: {
    description:
      'The files that a patch changes. Use it to check that a patch applies, before you run or propose it.',
    input: z.strictObject(edited),
    output: z.object({
      commit: CommitId,
      branches: z.array(z.string()).describe('Those whose newest commit it is'),
      files: z.array(
        z.object({
          path: z.string(),
          status: z.enum(['added', 'changed', 'deleted']),
          added: z.int(),
          removed: z.int(),
        }),
      ),
    }),
  },
  write_file: {
    description:
      'Adds one edit to a patch, and gives the new patch. Use it to create, change or delete a file. The repository stays as it is.',
    input: WriteFile,
    output: z.object({ patch: z.string() }),
    approval: (args) => (WriteFile.parse(args).content === null ? 'This deletes a file.' : undefined),
  },
  run_command: {
    description:
      "Runs a command on a throwaway checkout with a patch applied, with its dependencies and no network. Use it to run the project's tests.",
    input: RunCommand,
    output: CommandRun.extend({
      repeats: z.array(CommandRun).optional().describe('The runs after the first'),
      service: z.string().optional(),
      hidden: z
        .object({ count: z.int(), paths: z.array(z.string()).describe('The first few') })
        .optional()
        .describe('Files of the commit that the command did not get'),
    }),
    runsCode: true,
    timeoutMs: (MOST_INSTALLS + MOST_TIMES) * LONGEST_COMMAND_MS + PREPARATION_MS,
    approval(args, project) {
      if (!project?.sandbox) return undefined;
      const { test, commands } = project.sandbox;
      const { command, patch } = RunCommand.parse(args);
      const unlisted = [undefined, test, ...commands].includes(command)
        ? []
        : ['The project does not list this command.'];
      return [...unlisted, ...concernsAbout(extentOf(patch))].join(' ') || undefined;
    },
    // `only` becomes the command's arguments, so an approved command is covered just as it was shown.
    approvalCovers(args) {
      const { only, times, ...run } = RunCommand.parse(args);
      return run.command === undefined ? run : { ...run, only, times };
    },
  },
  propose_change: {
    description:
      'Commits a patch to a new branch and opens a pull request from it, once a person has approved. Use it last, for a patch that you have verified.',
    input: ProposeChange,
    output: forgeTools.open_pull_request.output.extend({ branch: z.string(), commit: CommitId }),
    writes: true,
    repeatable: true,
    timeoutMs: PREPARATION_MS,
    approval: (args, project) =>
      forgeOf(project) &&
      [
        'This pushes the patch to a new branch, and opens a pull request.',
        ...concernsAbout(extentOf(ProposeChange.parse(args).patch)),
      ].join(' '),
  },
} satisfies ToolContracts;
