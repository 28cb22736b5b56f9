import type { ToolHandlers } from '../../../../schemas/ports/tools.ts';
import { isSameCommit } from '../../../../text/wording.ts';
import { acceptancesIn } from '../../../policy/acceptances.ts';
import { eventOf } from '../../../policy/order/series.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { Index } from '../../../store/index/index.ts';
import { refOf } from '../../../store/index/refs.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { State } from '../../../store/state/state.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

const MOST_UPLOADS = 50;

/** Oldest first. A build's uploads add up, and replace those of its job's earlier builds. */
async function uploadsFor(parts: Parts, project: string, commit: string) {
  await parts.journal.caughtUp();
  const traces = parts.index.traces.find({
    projects: parts.setup.names.allOf('projects', project),
    type: 'lint_result',
    refs: [refOf(parts.keyring, 'commit', commit)],
    limit: MOST_UPLOADS + 1,
  });
  const read = traces.slice(0, MOST_UPLOADS).reverse();
  const uploads = (await Promise.all(read.map(({ trace }) => eventOf(parts, trace))))
    .filter((event) => event?.type === 'lint_result')
    .filter(({ refs }) => isSameCommit(refs.commit, commit));
  const builds = uploads.flatMap(({ refs }) => refs.build ?? []);
  const current = uploads.filter(
    ({ refs: { build } }) => !builds.some(({ job, number }) => job === build?.job && number > build.number),
  );
  return { uploads: current, hasOlder: traces.length > read.length };
}

export const reviewTools = (parts: Parts): ToolHandlers => ({
  async review_context(_, { event: { refs }, project }) {
    const { uploads = [], hasOlder = false } =
      project && refs.commit ? await uploadsFor(parts, project.name, refs.commit) : {};
    return {
      has_gate: project?.gate !== undefined,
      lint_runs: uploads.flatMap(({ runs, merge_commit }) =>
        runs.map((run) => ({ ...run, is_of_merge: merge_commit !== undefined })),
      ),
      has_older_uploads: hasOlder,
      accepted:
        project && refs.pull_request
          ? await acceptancesIn(parts, project.name, refs.pull_request.number).all()
          : [],
      quoted: uploads.map(({ trace_id }) => trace_id),
    };
  },
});
