import type { TestRun } from '../../../schemas/api/test-runs.ts';
import type { Tone } from '../../parts/vocabulary.ts';

/** The sign tells them apart where the colour does not. */
export const TEST_OUTCOMES: Record<TestRun['outcome'], { label: string; tone: Tone; sign: string }> = {
  passed: { label: 'Passed', tone: 'good', sign: '' },
  retried: { label: 'Passed on a retry', tone: 'warn', sign: '↻' },
  failed: { label: 'Failed', tone: 'bad', sign: '×' },
  unlisted: { label: 'Not listed', tone: 'quiet', sign: '?' },
};

export const lineOf = ({ pull_request, branch }: TestRun): string =>
  pull_request ? `PR #${pull_request}` : (branch ?? '');

export function remarkOn({ is_evidence, flake, outcome }: TestRun): string | undefined {
  if (!is_evidence) return "Not counted: the build was aborted, or is a stranger's";
  if (flake === 'contradicted') return 'A flake: it also passed on this code';
  if (flake === 'came_and_went') return 'A flake: it failed between two passes';
  return outcome === 'unlisted' ? 'It did not fail, but the build does not say which tests ran' : undefined;
}
