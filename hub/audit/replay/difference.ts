import { clip } from '../../../text/wording.ts';

const TIMEOUT_MS = 500;
const LONGEST_LINE = 2000;
const LONGEST_DIFF = 100_000;

/** A unified diff of two JSON values, written as YAML so that long texts keep their lines. */
export async function difference(before: unknown, after: unknown): Promise<string> {
  const [{ structuredPatch }, { stringify }] = await Promise.all([import('diff'), import('yaml')]);
  const textOf = (value: unknown) =>
    stringify(value, { lineWidth: 0, sortMapEntries: true, aliasDuplicateObjects: false });
  const patch = structuredPatch('', '', textOf(before), textOf(after), '', '', {
    context: 2,
    timeout: TIMEOUT_MS,
  });
  if (!patch) return 'The two have too little in common to compare line by line.';

  const lines = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.map((line) => clip(line, LONGEST_LINE)),
  ]);
  return clip(['--- recorded', '+++ replayed', ...lines].join('\n'), LONGEST_DIFF);
}
