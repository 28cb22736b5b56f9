import { expect, test } from 'vitest';
import { TestRepository } from '../../../test/support/git.ts';
import { builtFailures } from './built-files.ts';
import { checkoutIn } from './checkout.ts';

const ELSEWHERE = 'abcdef1';

test("a failure has a line only if its commit is here, and the target's changes cannot have moved it", async () => {
  const repo = new TestRepository({ files: { a: 'one\ntwo\nthree\n' } });
  const below = repo.commit({ files: { a: 'one\ntwo\nthree\nfour\n' } });
  const above = repo.commit({ files: { a: 'zero\none\ntwo\nthree\n' } });
  repo.git('checkout', '--quiet', '-b', 'topic', repo.commits[0]);
  const head = repo.commit({ files: { a: 'one\nmine\ntwo\nthree\n' } });

  async function lineIn(commit: string, merge?: object) {
    const [found] = await builtFailures(repo.dir, {
      commit,
      failures: [{ file: 'a', line: 2, merge }],
    } as any);
    return found?.text.split('\n')[1];
  }
  expect(await lineIn(head)).toBe('mine');
  expect(await lineIn(ELSEWHERE)).toBeUndefined();
  expect(await lineIn(head, { commit: ELSEWHERE, base_commit: below })).toBe('mine');
  expect(await lineIn(head, { base_commit: above })).toBeUndefined();
  expect(await lineIn(head, { target_branch: 'main' })).toBeUndefined();
  expect(await lineIn(head, { commit: ELSEWHERE, base_commit: ELSEWHERE })).toBeUndefined();
  expect(await lineIn(head, { commit: above })).toBe('one');
});

test("the hub is told no remote's login, and the commit that was pushed before an amendment", async () => {
  const repo = new TestRepository({}, {});
  repo.git('remote', 'add', 'origin', 'https://ada:pa55word@git.example.com/acme/shop.git');
  repo.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  repo.git('reset', '--quiet', 'HEAD~');
  const head = repo.commit({});
  expect(await checkoutIn(repo.dir)).toEqual({
    branch: 'main',
    repositories: ['acme/shop'],
    commits: repo.commits.toReversed(),
    head,
  });
});
