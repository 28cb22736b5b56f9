import { z } from 'zod';
import { CommitId, Timestamp } from '../names.ts';
import type { ToolContracts } from './contract.ts';

/** In bytes. A larger file is not read. */
export const LARGEST_FILE = 5 * 2 ** 20;
/** Of a larger file, a review gets only the added lines. */
export const LARGEST_WHOLE = 2 ** 20;

const Revision = z.string().min(1).max(255).describe('A commit, branch or tag');
const at = {
  rev: Revision.optional().describe("The event's commit, or else the default branch, unless set"),
};
const Path = z.string().max(4096).describe('From the root of the repository');
const Line = z.int().positive();

const ChangedFile = z.object({ path: z.string(), added: z.int(), removed: z.int() });

export const Commit = z.object({
  commit: CommitId,
  author: z.string(),
  time: Timestamp.describe('When it was committed'),
  subject: z.string(),
  body: z.string(),
  files: z.array(ChangedFile),
});
export type Commit = z.infer<typeof Commit>;

export const ChangedText = z.object({
  path: z.string(),
  id: z.string().optional().describe('Of its content, unless that is secret'),
  content: z
    .enum(['whole', 'added_lines', 'masks', 'unchanged', 'binary', 'too_large'])
    .describe(
      'What `text` holds: all of the file; above 1 MB, the added lines among empty ones; of a file such as .env, only the masks of its secrets; or else nothing',
    ),
  text: z.string(),
  added: z.array(z.tuple([Line, Line])).describe('First and last lines'),
});
export type ChangedText = z.infer<typeof ChangedText>;

const range = {
  ...at,
  after: Revision.optional().describe('Leave out this revision and its ancestors'),
};
const last = z.int().min(1).max(10_000).default(10_000).describe('Keep to the newest non-merge commits');

const Words = z
  .array(z.string().min(1).max(100))
  .max(600)
  .describe('"unit price" finds unitPrice and UNIT_PRICE too, and "pars*" finds parse and parser');
const WordIndexes = z.array(z.int()).describe('Positions in `words`');
const Age = z.int().describe('How many commits are newer');

const FileEdit = z.object({
  path: z.string().describe('Its name at the revision, or its last name'),
  status: z.enum(['added', 'changed', 'deleted', 'moved']),
  words: WordIndexes.describe('Those in the changed lines, or in the name that the file lost'),
  functions: z
    .array(
      z.object({
        name: z.string().describe('Empty for what is in no function, or in none that still exists'),
        changed: z.int().describe('Lines of code added or removed'),
        kept: z.int().describe('Lines of code that are still as this commit wrote them'),
      }),
    )
    .describe('None if only comments or formatting changed'),
  distance: z.int().optional().describe('From a change to the nearest of the given lines'),
});
export type FileEdit = z.infer<typeof FileEdit>;

export const repositoryTools = {
  read_file: {
    description:
      'The text of one file, or a range of its lines. A very long file gives an outline to pick a range from.',
    input: z.strictObject({ path: Path, ...at, start_line: Line.optional(), end_line: Line.optional() }),
    output: z.object({
      text: z.string(),
      total_lines: z.int(),
      warning: z.string().optional().describe('Set if some of its bytes could not be read as text'),
      outline: z.array(z.object({ line: z.int(), text: z.string() })).optional(),
    }),
  },
  list_dir: {
    description: 'The paths in a folder. Use it to learn the layout, or to find files by a glob.',
    input: z.strictObject({
      path: Path.default(''),
      ...at,
      recursive: z.boolean().default(false),
      globs: z
        .array(z.string().min(1).max(500))
        .max(200)
        .optional()
        .describe('Keep paths that match one of these'),
      names: z
        .array(z.string().min(1).max(255))
        .max(2000)
        .optional()
        .describe('Keep files with one of these names, whatever their case and extension'),
      limit: z.int().min(1).max(20_000).default(1000),
    }),
    output: z.object({ paths: z.array(z.string()).describe('Folders end with "/"'), truncated: z.boolean() }),
  },
  search_code: {
    callsPerMinute: 1200,
    description: 'The lines that contain a text. Use it to find where a name is defined or used.',
    input: z.strictObject({
      text: z.string().min(1).max(1000),
      ...at,
      path: Path.default(''),
      ignore_case: z.boolean().default(false),
      limit: z.int().min(1).max(1000).default(100),
    }),
    output: z.object({
      matches: z.array(z.object({ path: z.string(), line: z.int(), text: z.string() })),
      truncated: z.boolean(),
    }),
  },
  git_log: {
    callsPerMinute: 6000,
    description:
      'Non-merge commits with the files that they changed, newest first. Use it to see what changed lately.',
    input: z.strictObject({
      ...range,
      since: Timestamp.optional(),
      until: Timestamp.optional(),
      mentions: z
        .array(z.string().regex(/^\P{Cc}{1,200}$/u))
        .min(1)
        .max(50)
        .optional()
        .describe('Keep commits whose message holds one of these. With no `rev`, looks on every branch'),
      paths: z.array(Path).max(200).default([]),
      limit: z.int().min(1).max(1000).default(50),
    }),
    output: z.object({ commits: z.array(Commit) }),
  },
  git_diff: {
    callsPerMinute: 6000,
    description:
      'A unified diff: of one commit, or of all that a revision adds since it left `base`. Long diffs come in pages.',
    input: z.strictObject({
      ...at,
      base: Revision.optional(),
      paths: z.array(Path).max(200).default([]),
      context: z.int().min(0).max(50).default(3),
      reverse: z.boolean().default(false),
      page: z.int().nonnegative().default(0).describe('The `next_page` of the answer before'),
    }),
    output: z.object({
      diff: z.string().describe('Whole files only'),
      utf16_diff: z
        .string()
        .optional()
        .describe('The changes in UTF-16 files, which `diff` calls binary. It can be read, but not applied'),
      next_page: z.int().optional(),
      omitted: z.array(
        z.object({
          path: z.string(),
          reason: z
            .enum(['secret', 'denied', 'too_large'])
            .describe('`secret` is a file such as .env or a key that is still there after the change'),
        }),
      ),
    }),
  },
  git_changes: {
    callsPerMinute: 6000,
    description:
      'The files that one commit, or a revision since it left `base`, adds or changes, each with its text and its added lines. Use it to parse what changed. Many files come in pages.',
    input: z.strictObject({
      ...at,
      base: Revision.optional(),
      page: z.int().nonnegative().default(0).describe('The `next_page` of the answer before'),
    }),
    output: z.object({ files: z.array(ChangedText), next_page: z.int().optional() }),
  },
  git_merge_base: {
    callsPerMinute: 6000,
    description:
      "Where a revision left another, and the commits before that on the other's first-parent line. Use it to see what a branch lacks.",
    input: z.strictObject({ ...at, base: Revision, limit: z.int().min(1).max(1000).default(1) }),
    output: z.object({ commits: z.array(CommitId).describe('The merge base first') }),
  },
  git_parents: {
    description:
      'Commits with their parents, merges too, each before its parents. Use it to search the history for a commit.',
    input: z.strictObject({ ...range, limit: z.int().min(1).max(1000).default(50) }),
    output: z.object({ commits: z.array(z.object({ commit: CommitId, parents: z.array(CommitId) })) }),
  },
  git_blame: {
    callsPerMinute: 1200,
    description: 'The commit that last changed each of a range of lines, passing over formatting commits.',
    input: z.strictObject({ path: Path, ...at, start_line: Line, end_line: Line }),
    output: z.object({
      lines: z.array(z.object({ line: z.int(), commit: CommitId, author: z.string(), subject: z.string() })),
    }),
  },
  count_words: {
    callsPerMinute: 1200,
    description: 'The files that best match some words, with counts. Use it to find what a text is about.',
    input: z.strictObject({
      words: Words,
      ...at,
      extensions: z.array(z.string().max(20)).max(200).describe('Of the files to read, such as "py"'),
      include: z.array(Path).max(200).default([]).describe('Files to report however they match'),
      limit: z.int().min(1).max(500).default(50),
    }),
    output: z.object({
      total_files: z.int(),
      mean_length: z.number(),
      files_with: z.array(z.int()).describe('For each word, how many files hold it'),
      files: z.array(
        z.object({
          path: z.string(),
          length: z.int().describe('In words'),
          words: WordIndexes,
          counts: z.array(z.int()).describe('For each of its `words`'),
          declares: WordIndexes.describe('Those in the names of its types, functions and constants'),
        }),
      ),
    }),
  },
  follow_references: {
    callsPerMinute: 1200,
    description:
      'The files and functions that some code leads to, judged by the names in it. Use it to see what a test may run.',
    input: z.strictObject({
      starts: z
        .array(
          z.strictObject({
            path: Path,
            line: Line.optional(),
            name: z.string().max(500).optional().describe('Of a function in the file'),
            weight: z.number().positive().default(1),
          }),
        )
        .max(100),
      words: Words.default([]).describe('Functions with these in their names are starts too'),
      ...at,
    }),
    output: z.object({
      starts: z.array(
        z.object({
          name: z.string().optional().describe('The function found there'),
          exact: z.boolean().describe('The line lies in that function'),
        }),
      ),
      files: z.array(z.object({ path: z.string(), weight: z.number() })),
      functions: z.array(z.object({ path: z.string(), name: z.string(), weight: z.number() })),
    }),
  },
  git_activity: {
    callsPerMinute: 1200,
    description:
      'The files that change most of late, and the commits whose messages best match some words. Use it to find earlier work on a subject.',
    input: z.strictObject({ words: Words, ...range, last }),
    output: z.object({
      files: z.array(z.object({ path: z.string(), commits: z.int(), age: Age, heat: z.number() })),
      similar: z.array(
        z.object({
          commit: CommitId,
          subject: z.string(),
          age: Age,
          score: z.number(),
          files: z.array(z.string()),
        }),
      ),
    }),
  },
  git_edits: {
    callsPerMinute: 1200,
    description:
      'Which functions each commit changed: for the newest commits in any file, and for older ones in the given files. Use it to find what broke them.',
    input: z.strictObject({
      files: z
        .array(z.strictObject({ path: Path, lines: z.array(Line).max(100).default([]) }))
        .max(300)
        .describe('The most important first'),
      words: Words.default([]),
      ...range,
      last,
    }),
    output: z.object({
      is_young: z.boolean().describe('The repository has at most 30 commits in line'),
      commits: z.array(
        Commit.omit({ body: true, files: true }).extend({
          age: Age,
          total_files: z.int(),
          ignored: z.boolean().describe('It is listed in .git-blame-ignore-revs'),
          words: WordIndexes.describe('Those in its message'),
          edits: z.array(FileEdit),
          other_files: z.array(z.string()).describe('Some of those that were not looked into'),
        }),
      ),
    }),
  },
} satisfies ToolContracts;
