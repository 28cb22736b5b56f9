import { expect, test } from 'vitest';
import { TestRepository } from '../../test/support/git.ts';
import { repositoryAnswers, toolHub } from '../../test/support/tool-hub.ts';
import review from './index.ts';
import { renamed, renamingFor } from './lint-paths.ts';

const PATHS = ['index.js', 'a/index.js', 'a/only.js', 'b/main.go', 'c/main.go', 'c/db.go'];

test.each([
  [['/ci/shop/a/index.js'], undefined, ['a/index.js']],
  [['/ci/a/index.js', '/ci/a/a/only.js'], undefined, ['index.js', 'a/only.js']],
  [['/ci/a/only.js', '/ci/dist/index.js'], undefined, ['a/only.js', 'dist/index.js']],
  [['index.js'], undefined, ['index.js']],
  [['main.go', 'db.go'], undefined, ['c/main.go', 'c/db.go']],
  [['main.go'], undefined, undefined],
  [['main.go'], 'b', ['b/main.go']],
  [['/app/main.go'], 'b', ['b/main.go']],
  [['../a/only.js'], undefined, ['a/only.js']],
  [['dist/index.js'], undefined, undefined],
])('a linter’s %j, with the folder %s, are %j', (files, folder, paths) => {
  const renaming = renamingFor(files, PATHS, folder);
  expect(renaming && files.map((file) => renamed(file, renaming))).toEqual(paths);
});

test('twenty thousand files of one name are not compared each with each', () => {
  const paths = Array.from({ length: 20_000 }, (_, each) => `packages/${each}/index.js`);
  const files = paths.map((path) => `/ci/${path}`);
  expect(renamingFor(files, paths)).toEqual({ strip: '/ci/', add: '' });
});

test('what a linter did not check is named, and no line number of a merge is trusted where the target has moved', async () => {
  const files = (text: string) => ({ 'moved.txt': text, 'still.txt': text, 'unread.txt': text });
  const repo = new TestRepository({ files: files('old\n') });
  const commit = repo.pullRequest(1, { files: files('old\nnew\n') });
  repo.commit({ files: { 'moved.txt': 'above\nold\n' } });

  const result = (file: string) => ({ file, line: 2, severity: 'error', rule: 'R', message: `See ${file}` });
  const run = (linter: string, more: object): any => ({
    linter,
    has_failed: false,
    is_of_merge: false,
    unread: [],
    results: [],
    ...more,
  });
  const lint_runs = [
    run('merged', {
      is_of_merge: true,
      results: ['/ci/moved.txt', '/ci/still.txt'].map(result),
      unread: ['/ci/unread.txt'],
    }),
    run('crashed', { has_failed: true }),
    run('lost', { results: [result('/elsewhere/other.txt')] }),
  ];
  const hub = toolHub({
    ...repositoryAnswers(repo.hub, commit),
    review_context: () => ({ has_gate: true, lint_runs, has_older_uploads: true, accepted: [], quoted: [] }),
  });
  const report: any = await review.run(
    { refs: { commit, pull_request: { number: 1, target_branch: 'main' } } } as any,
    hub,
  );
  expect(report.findings).toMatchObject([
    { file: 'still.txt', line: 2, message: 'See still.txt (merged `R`)' },
  ]);
  expect(report.evidence[0].items).toEqual(
    [/crashed.*finish/, /lost.*folder/, /older uploads/, /moved.*line numbers/, /unread.*could not read/].map(
      (text) => expect.stringMatching(text),
    ),
  );
});
