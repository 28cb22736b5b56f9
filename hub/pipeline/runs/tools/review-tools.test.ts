import { expect, test } from 'vitest';
import { reviewTools } from './review-tools.ts';

test.each([
  [50, false],
  [51, true],
])('of %i uploads fifty are read, and whether any are left is %s', async (count, has_older_uploads) => {
  const traces = Array.from({ length: count }, (_, each) => ({ trace: `${each}` }));
  const refs = { commit: 'abcdef1' };
  const event = { type: 'lint_result', refs, runs: [{ linter: 'lint' }] };
  const tools: any = reviewTools({
    setup: { names: { allOf: () => ['shop'] } },
    keyring: { hash: () => 'hash' },
    index: { traces: { find: ({ limit }) => traces.slice(0, limit) } },
    journal: { caughtUp() {}, read: async () => [{ kind: 'event', event }] },
  } as any);
  const context = await tools.review_context({}, { event: { refs }, project: { name: 'shop' } });
  expect(context).toMatchObject({ has_older_uploads, lint_runs: { length: 50 } });
});
