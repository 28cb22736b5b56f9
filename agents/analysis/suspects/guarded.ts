import type { FileEdit } from '../../../schemas/tools/repository.ts';
import type { Hub } from '../../kit/agent.ts';
import { mostOf } from '../ranking.ts';
import { isProductCode } from '../stack-trace-paths.ts';
import { unique } from './failure.ts';
import type { Reach } from './reach.ts';
import { type EditedCommit, type Evidence, editsTest } from './signals.ts';

const LONGEST_HISTORY = 2000;
const MOST_FILES = 15;
/** What a change is worth to another function of a guarded file. */
const SAME_FILE = 0.3;

const namesIn = ({ functions }: FileEdit) => functions.map(({ name }) => name);

/** From 0 to 1: how far these edits touch what the commit changed. One that changed much says little. */
function overlap(edits: FileEdit[], commit: EditedCommit): number {
  const guarded = commit.edits.filter(({ path }) => isProductCode(path));
  const closeness = mostOf(edits, (edit) => {
    const same = guarded.find(({ path }) => path === edit.path);
    if (!same) return 0;
    return namesIn(edit).some((name) => namesIn(same).includes(name)) ? 1 : SAME_FILE;
  });
  return closeness / Math.sqrt(Math.max(1, guarded.flatMap(namesIn).length));
}

/** A test guards the code that was changed in the same commits as itself, however many calls lie between the two. */
export async function findGuarded(
  hub: Pick<Hub<'git_edits'>, 'call'>,
  reach: Reach,
  { rev, suspects }: { rev: string | undefined; suspects: EditedCommit[] },
): Promise<Evidence['guarded']> {
  const tests = unique(reach.starts.filter(({ role }) => role === 'test').map(({ path }) => path));
  async function commitsTo(paths: string[]): Promise<EditedCommit[]> {
    if (paths.length === 0) return [];
    const files = paths.slice(0, MOST_FILES).map((path) => ({ path }));
    const { commits } = await hub.call('git_edits', { rev, files, last: LONGEST_HISTORY });
    return commits.filter(({ commit }) => !suspects.some((suspect) => suspect.commit === commit));
  }

  const writers = (await commitsTo(tests)).filter(({ edits }) =>
    edits.some((edit) => editsTest(reach, edit)),
  );
  const suspected = new Set(suspects.flatMap(({ edits }) => edits.map(({ path }) => path)));
  const shared = writers
    .flatMap(({ edits, other_files }) => [...edits.map(({ path }) => path), ...other_files])
    .filter((path) => isProductCode(path) && suspected.has(path));
  const guards = (await commitsTo(unique(shared))).filter(({ commit }) =>
    writers.some((writer) => writer.commit === commit),
  );
  return (edits) => mostOf(guards, (commit) => overlap(edits, commit));
}
