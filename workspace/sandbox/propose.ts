import { messageOf, Refused } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import type { ToolScope } from '../../schemas/ports/tools.ts';
import { forgeOf } from '../../schemas/tools/changes.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import type { Remote } from '../git/remote.ts';
import type { Surroundings } from './surroundings.ts';
import { Workbench } from './workbench.ts';

const tagOf = ({ trace_id }: Event) => `[MCP:${trace_id}]`;

/** Nothing in it depends on when it is made, so a second try makes the very same commit. */
async function commitOn(bench: Workbench, title: string, event: Event): Promise<string> {
  const identity = {
    NAME: 'Signalbox',
    EMAIL: 'signalbox@noreply.invalid',
    DATE: `@${Math.floor(Date.parse(event.timestamp) / 1000)} +0000`,
  };
  const env = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(identity).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  );
  return bench.run(['commit-tree', '-p', bench.commit, await bench.run(['write-tree'])], {
    input: `${oneLine(title)}\n\n${tagOf(event)}\n`,
    env: Object.fromEntries(env),
  });
}

async function pushNew(bench: Workbench, remote: Remote, commit: string, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  try {
    // An empty lease holds only while there is no such branch.
    await remote.run(bench.git, ['push', '--quiet', `--force-with-lease=${ref}:`], [`${commit}:${ref}`]);
  } catch (error) {
    if (!/rejected|declined|protected|not allowed/i.test(messageOf(error))) throw error;
    throw new Refused(`the branch ${branch} was not accepted; it is protected, or has other commits`);
  }
}

export async function proposeChange(
  { connections, repositories }: Surroundings,
  { title, base, draft, body, ...edits }: ParsedArguments<'propose_change'>,
  scope: ToolScope,
): Promise<ToolResult<'propose_change'>> {
  const { event, project } = scope;
  const openPullRequest = connections.get(forgeOf(project) ?? '')?.tools?.open_pull_request;
  if (!project?.repo || !openPullRequest)
    throw new Refused('the project has no forge to open a pull request on; set repo.forge and repo.name');
  const repository = repositories.open(scope);
  const remote = repositories.remoteOf(project.repo);
  const target = await repository.resolve(base ? `refs/heads/${base}` : 'HEAD');

  const pushed = await Workbench.with(repository, edits, async (bench) => {
    // Otherwise the pull request would bring more than was approved.
    if ((await bench.run(['merge-base', bench.commit, target], { alsoFine: 1 })) !== bench.commit)
      throw new Refused(`${shortCommit(bench.commit)} is not on ${base ?? 'the default branch'}`);
    const commit = await commitOn(bench, title, event);
    const branch = `signalbox/${event.trace_id.slice(0, 12)}-${shortCommit(commit)}`;
    await pushNew(bench, remote, commit, branch);
    return { branch, commit };
  });

  const mayQuote = event.visibility === 'private' || project.publicDetails;
  const description = `${mayQuote ? body : ''} ${tagOf(event)}`.trim();
  const pull = await openPullRequest({ head: pushed.branch, base, title, draft, body: description }, scope);
  return { ...pull, ...pushed };
}
