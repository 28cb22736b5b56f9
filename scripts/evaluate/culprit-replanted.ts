import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTestPath } from '../../agents/analysis/stack-trace-paths.ts';
import { Git } from '../../workspace/git/git.ts';

const WINDOW = 20;

/**
 * Turns an old bug into an everyday break, in an empty folder, as a repository that borrows the project's objects.
 * The real commits before the bug's fix are replayed with that fix and its tests already in place, and
 * one more commit, at `position` among them, takes the fix out. The recorded failure then belongs to the last.
 */
export async function replant(clone: string, scratch: string, fix: string, position: number) {
  const gitDir = (await new Git(clone).text(['rev-parse', '--absolute-git-dir'])).trim();
  const git = new Git(scratch);
  const config = {
    'user.name': 'Evaluation',
    'user.email': 'evaluation@example.com',
    'apply.whitespace': 'nowarn',
  };
  const run = async (args: string[], input?: string | Buffer, date = '') =>
    (
      await git.text(args, { input, config, env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } })
    ).trim();
  await run(['init', '--quiet', '--bare', '--template=']);
  writeFileSync(join(scratch, 'objects/info/alternates'), join(gitDir, 'objects'));

  const changed = (await run(['diff-tree', '-r', '--name-only', '-z', `${fix}^`, fix])).split('\0');
  const sources = changed.filter((path) => path.endsWith('.java') && !isTestPath(path));
  const tests = await run(['ls-tree', '-r', fix, '--', '-', ...changed.filter(isTestPath)]);
  const chunks = [];
  for await (const chunk of git.stream(['diff-tree', '-p', `${fix}^`, fix, '--', '-', ...sources]))
    chunks.push(chunk);
  const patch = Buffer.concat(chunks);

  async function treeOf(commit: string, isFixed: boolean): Promise<string> {
    await run(['read-tree', commit]);
    await run(['update-index', '--index-info'], tests && `${tests}\n`);
    if (isFixed) await run(['apply', '--cached', '-C1'], patch);
    return run(['write-tree']);
  }

  // The window reaches back as far as the fix applies.
  const past: { commit: string; fixed: string }[] = [];
  for (const commit of (
    await run(['rev-list', '--first-parent', `--max-count=${WINDOW - 1}`, `${fix}^`])
  ).split('\n')) {
    const fixed = await treeOf(commit, true).catch(() => undefined);
    if (!fixed) break;
    past.unshift({ commit, fixed });
  }
  let head = past[0]?.commit;
  if (!head) return undefined;

  let culprit = '';
  for (const [index, { commit, fixed }] of past.entries()) {
    const [date, ...message] = (await run(['log', '-1', '--format=%cI%n%B', commit])).split('\n');
    const commitOn = (parent: string, tree: string, text: string) =>
      run(['commit-tree', tree, '-p', parent], text, date);
    const tree = culprit ? await treeOf(commit, false) : fixed;
    head = await commitOn(head, tree, index === 0 ? 'Cover one more case' : message.join('\n'));
    if (index === position % past.length)
      head = culprit = await commitOn(head, await treeOf(commit, false), 'Simplify');
  }
  return { rev: head, culprit };
}
