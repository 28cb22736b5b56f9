import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkAgainst, recordRequests } from '../support/openapi.ts';
import { scratchDir } from '../support/scratch.ts';

const requests = recordRequests('GitHub');

// The adapter's own tests run here once more, so that whatever they come to ask is checked.
const suites = import.meta.glob([
  '../../adapters/github/**/*.test.ts',
  '../../adapters/kit/forge/**/*.test.ts',
]);
for (const load of Object.values(suites)) await load();

function publishedDescription() {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 27 });
  const cwd = scratchDir();
  const archive = run('npm', 'pack', '--silent', '@octokit/openapi@24.0.0').trim();
  return JSON.parse(run('tar', '-xzOf', archive, 'package/generated/api.github.com.json'));
}

test("every request fits GitHub's own OpenAPI description, and a wrong one would not", () => {
  const description = publishedDescription();
  const { problems, operations } = checkAgainst(description, requests());
  expect(problems).toEqual([]);
  expect(operations.length).toBeGreaterThan(15);

  const wrong = [
    { method: 'GET', path: '/repos/a/b/pulls', query: { sort: 'recentupdate' } },
    {
      method: 'POST',
      path: '/repos/a/b/pulls/1/reviews',
      json: { comments: [{ path: 'a', body: 'b', new_position: 1 }] },
    },
    { method: 'PUT', path: '/repos/a/b/issues/comments/1' },
  ];
  expect(checkAgainst(description, wrong).problems).toHaveLength(3);
});
