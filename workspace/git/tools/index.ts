import type { ToolHandlers, ToolScope } from '../../../schemas/ports/tools.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import type { repositoryTools } from '../../../schemas/tools/repository.ts';
import type { Repository } from '../repository.ts';
import { gitActivity } from './activity.ts';
import { gitBlame } from './blame.ts';
import { gitChanges } from './changes.ts';
import { countWords } from './count-words.ts';
import { gitDiff } from './diff.ts';
import { gitEdits } from './edits.ts';
import { listDir, readFile } from './files.ts';
import { gitLog } from './log.ts';
import { gitMergeBase } from './merge-base.ts';
import { gitParents } from './parents.ts';
import { followReferences } from './references.ts';
import { searchCode } from './search.ts';

export type RepositoryTool = keyof typeof repositoryTools;

const implementations: {
  [Tool in RepositoryTool]: (
    repository: Repository,
    args: ParsedArguments<Tool>,
  ) => Promise<ToolResult<Tool>>;
} = {
  read_file: readFile,
  list_dir: listDir,
  search_code: searchCode,
  git_log: gitLog,
  git_diff: gitDiff,
  git_changes: gitChanges,
  git_merge_base: gitMergeBase,
  git_parents: gitParents,
  git_blame: gitBlame,
  count_words: countWords,
  follow_references: followReferences,
  git_activity: gitActivity,
  git_edits: gitEdits,
};

/** `args` have been parsed with the tool's contract. */
export const runTool = <Tool extends RepositoryTool>(tool: Tool, repository: Repository, args: unknown) =>
  implementations[tool](repository, args as ParsedArguments<Tool>);

type Use = <Result>(scope: ToolScope, work: (repository: Repository) => Promise<Result>) => Promise<Result>;

export const handlersOn = (use: Use): ToolHandlers =>
  Object.fromEntries(
    (Object.keys(implementations) as RepositoryTool[]).map((tool) => [
      tool,
      (args: unknown, scope: ToolScope) => use(scope, (repository) => runTool(tool, repository, args)),
    ]),
  );
