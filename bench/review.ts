/** The review agent alone, on generated changes. */
import { reviewChange } from '../agents/review/review.ts';
import { ReviewCodeEvent } from '../schemas/events.ts';
import { toolHub } from '../test/support/tool-hub.ts';

const LINES_PER_FILE = 200;
const FILES_PER_PAGE = 200;
const RUNS = 200;

const text = Array.from(
  { length: LINES_PER_FILE },
  (_, line) => `const someRatherLongName${line} = compute(firstArgument, secondArgument, "third");\n`,
).join('');

const event = ReviewCodeEvent.parse({
  type: 'review_code',
  trace_id: '0'.repeat(32),
  title: 'A change',
  timestamp: '2026-01-01T00:00:00Z',
  source: { component: 'bench' },
  refs: {},
  from_fork: false,
});

function review(files: number) {
  const git_changes = ({ page }: { page: number }) => {
    const end = Math.min(files, page + FILES_PER_PAGE);
    return {
      files: Array.from({ length: end - page }, (_, index) => ({
        path: `src/${page + index}.ts`,
        content: 'whole' as const,
        text,
        added: [[1, LINES_PER_FILE] as [number, number]],
      })),
      next_page: end < files ? end : undefined,
    };
  };
  return reviewChange(event, toolHub({ git_changes }));
}

await review(1);
for (const lines of [20_000, 200_000]) {
  const before = process.memoryUsage.rss();
  await review(lines / LINES_PER_FILE);
  const extra = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
  console.log(`${lines.toLocaleString('en')} lines: at most ${extra.toFixed(0)} MB more memory`);
}

const start = process.cpuUsage();
for (let run = 0; run < RUNS; run++) await review(1);
const { user, system } = process.cpuUsage(start);
console.log(`One file of ${LINES_PER_FILE} lines: ${((user + system) / 1000 / RUNS).toFixed(1)} ms of CPU`);
