import { UsageError } from '../../schemas/errors.ts';
import { parseArguments, type ToolContract } from '../../schemas/tools/contract.ts';
import type { ToolArguments, ToolResult } from '../../schemas/tools/index.ts';
import { repositoryTools } from '../../schemas/tools/repository.ts';
import { Git, GitFailure } from './git.ts';
import { Objects } from './objects.ts';
import { PathPolicy } from './paths.ts';
import { Repository } from './repository.ts';
import { type RepositoryTool, runTool } from './tools/index.ts';

export async function openLocal(dir: string): Promise<Repository> {
  const upwards = { env: { GIT_CEILING_DIRECTORIES: '' } };
  const gitDir = await new Git(dir).text(['rev-parse', '--absolute-git-dir'], upwards).catch((error) => {
    throw error instanceof GitFailure ? new UsageError(`${dir} is not a git repository`) : error;
  });
  const git = new Git(gitDir.replace(/\n$/, ''));
  const objects = new Objects(git);
  return new Repository(
    { git, objects, commitOf: (revision) => objects.commitOf(revision) },
    { policy: new PathPolicy({}), defaultRevision: 'HEAD' },
  );
}

/** The repository tools on a folder of this machine, as an agent calls them. The folder is only read. */
export function localHub(dir: string) {
  let repository: Promise<Repository> | undefined;
  return {
    async call<Tool extends RepositoryTool>(
      tool: Tool,
      args: ToolArguments<Tool>,
    ): Promise<ToolResult<Tool>> {
      const contract: ToolContract = repositoryTools[tool];
      const parsed = parseArguments(tool, contract, args);
      repository ??= openLocal(dir);
      return runTool(tool, await repository, parsed);
    },
  };
}
