import type { FileEdit } from '../../../schemas/tools/repository.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import { type Reach, SEEN_TO_RUN } from './reach.ts';
import { type EditedCommit, type Evidence, echoIn, editsTest } from './signals.ts';

const NEARBY_LINES = 3;

function reasonFor(edit: FileEdit, reach: Reach): string | undefined {
  const { path, status, distance } = edit;
  const file = `\`${path}\``;
  const frames = reach.as('trace', path);
  if (isTestPath(path) && frames.length === 0) {
    if (editsTest(reach, edit)) return `${status} the failing test in ${file}`;
    const runs = edit.functions.some(({ name }) => !name || reach.ofFunction(path, name) > 0);
    return runs && reach.isReached(path) ? `${status} ${file}, which the failing test uses` : undefined;
  }

  const [closest] = edit.functions
    .map(({ name }) => ({ name, reach: reach.ofFunction(path, name) }))
    .filter((each) => each.reach >= SEEN_TO_RUN)
    .sort((a, b) => b.reach - a.reach);
  const what =
    status === 'changed' && closest ? `changed \`${closest.name}\` in ${file}` : `${status} ${file}`;
  if (frames.length > 0) {
    if (status !== 'changed') return `${what}, where it fails`;
    if (distance === 0) return `${what}, on a line where it fails`;
    if (distance !== undefined && distance <= NEARBY_LINES) return `${what}, next to a line where it fails`;
    return frames.some(({ name }) => name === closest?.name)
      ? `${what}, where it fails`
      : `${what}, a file in the stack trace`;
  }
  if (reach.as('subject', path).length > 0) return `${what}, which the failing test is about`;
  if (reach.as('named', path).length > 0) return `${what}, which the failure names`;
  if (reach.as('guess', path).length > 0) return `${what}, which shares words with the failure`;
  return reach.isReached(path) ? `${what}, which the failing code uses` : undefined;
}

/** What ties a commit to the failure, from its closest edit on. */
export function reasonsFor({ edits }: EditedCommit, evidence: Evidence): string[] {
  const places = edits.flatMap((edit) => reasonFor(edit, evidence.reach) ?? []);
  const echoes = edits.flatMap((edit) => {
    const echo = echoIn(edit, evidence);
    const how = edit.status === 'changed' ? 'changed a line of' : edit.status;
    return echo ? `${how} \`${edit.path}\` with \`${echo}\`, which is in the failure` : [];
  });
  const guarded =
    evidence.guarded(edits) > 0 ? ['changed a file that the failing test was committed with'] : [];
  return [...places.slice(0, 2), ...echoes.slice(0, 1), ...guarded];
}
