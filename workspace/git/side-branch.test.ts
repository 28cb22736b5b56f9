import { beforeAll, expect, test, vi } from 'vitest';
import { TestRepository } from '../../test/support/git.ts';
import { diffTree } from './diff-tree.ts';
import { Git, GitFailure, textOf } from './git.ts';
import { openLocal } from './local.ts';
import { sideBranch } from './side-branch.ts';

let repo: TestRepository;
let pull: string;
beforeAll(() => {
  repo = new TestRepository(
    { files: { 'a.txt': 'one\n'.repeat(9), 'b.bin': Buffer.of(0) } },
    { files: { c: '1' } },
  );
  pull = repo.pullRequest(
    1,
    {
      message: 'Move\nit\n\nWith a body.',
      author: 'Zoë',
      files: { 'a.txt': null, 'ü/a.txt': 'one\n'.repeat(9) },
    },
    { message: 'Nothing, from a clock that is behind', date: '2020-01-01' },
    { files: { 'b.bin': Buffer.of(0, 1), big: 'line\n'.repeat(100_000) } },
  );
  repo.commit({ files: { c: '2' } });
  repo.git('merge', '--quiet', '--no-edit', `${pull}~2`);
  repo.commit({ files: { c: '3' } });
});

test('for any two commits, it says what git does, or nothing', async () => {
  const { objects } = await openLocal(repo.dir);
  const commits = repo.git('rev-list', '--all').split('\n');
  let found = 0;
  for (const tip of commits) {
    for (const base of commits) {
      const branch = await sideBranch(objects, tip, base);
      if (!branch) continue;
      found++;
      const own = repo.git('rev-list', '--no-merges', '--date-order', tip, `^${base}`);
      expect([branch.fork, branch.commits.join('\n')]).toEqual([repo.git('merge-base', tip, base), own]);
    }
  }
  // The six before the merge, and the merge and its child.
  expect(found).toBe(6 * 6 + 2 * 2);
});

test("a side branch's log is that of git log, and asking again starts no process", async () => {
  const { call } = repo.hub;
  const range = { rev: pull, after: 'main~2' };
  const ask = async () => [
    await call('git_log', range),
    await call('git_edits', { ...range, last: 9, files: [], words: [] }),
    await call('git_merge_base', { rev: pull, base: range.after }),
  ];
  const first = await ask();
  expect(first[0].commits).toHaveLength(3);
  expect(first[0]).toEqual(await call('git_log', { ...range, since: '2000-01-01T00:00:00Z' }));

  const start = vi.spyOn(Git.prototype, 'start');
  expect(await ask()).toEqual(first);
  expect(start).not.toHaveBeenCalled();
  start.mockRestore();
});

test('an answer that was left unread does not reach the next question', async () => {
  const git = new Git(repo.dir);
  for await (const _ of diffTree(git, ['--patch'], [pull])) break;
  expect((await textOf(diffTree(git, ['--patch'], [`${repo.commits[1]}`]))).trim()).toBe(
    repo.git('diff-tree', '--patch', repo.commits[1]),
  );
  await expect(textOf(diffTree(git, ['--no-such-option'], [pull]))).rejects.toThrow(GitFailure);
});
