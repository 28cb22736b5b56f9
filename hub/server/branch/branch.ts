import { z } from 'zod';
import { BranchAnswer } from '../../../schemas/api/branch.ts';
import { isRepositoryOf } from '../../../schemas/config/matching.ts';
import { CommitId } from '../../../schemas/names.ts';
import { isSameCommit } from '../../../text/wording.ts';
import { sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { type RefKind, refOf } from '../../store/index/refs.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';
import { type Branch, buildOf, isOf, newestOf } from './newest.ts';
import { Results } from './results.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const RECENT_RESULTS = 20;
const RESULTS_OF_A_COMMIT = 500;

const Commits = z
  .string()
  .transform((list) => list.split(','))
  .pipe(z.array(CommitId).max(50));

/** What an editor shows of the branch that is checked out. */
export function branchStatus(parts: Parts): Feature {
  const results = new Results(parts);

  async function buildIn(projects: string[], branch: Branch) {
    async function find(kind: RefKind, value: string, limit: number) {
      const refs = [refOf(parts.keyring, kind, value)];
      const found = await results.of(parts.index.traces.find({ projects, type: 'test_result', refs, limit }));
      return found.filter((result) => isOf(branch, result));
    }
    const recent = await find('branch', branch.name, RECENT_RESULTS);
    // The index knows a pull request's builds by their commits, and not by their branch.
    for (const commit of branch.commits) {
      const found = await find('commit', commit, RECENT_RESULTS);
      recent.push(...found);
      if (found.length > 0) break;
    }
    const newest = newestOf(branch, recent);
    const commit = newest?.refs.commit;
    if (!commit) return buildOf(recent.filter(({ refs }) => !refs.commit));
    const all = await find('commit', commit, RESULTS_OF_A_COMMIT);
    return buildOf(all.filter(({ refs }) => isSameCommit(refs.commit, commit)));
  }

  const status = operation({
    method: 'GET',
    path: '/branch',
    summary: "Tell how a branch's newest build went, with its failures' lines and verdicts",
    permission: 'view',
    input: z.object({
      repository: z.string().min(1).max(2000).describe('A clone URL, or a name such as acme/shop'),
      branch: z.string().min(1).max(1000),
      commits: Commits.optional().describe(
        "Its last commits, newest first, with commas between. A pull request's builds are found only by these",
      ),
    }),
    output: BranchAnswer,
    async run({ repository, branch: name, commits = [] }, principal) {
      const { setup } = parts;
      const own = [...setup.config.projects.values()]
        .filter((project) => sees(principal, project.name) && isRepositoryOf(project, repository))
        .map((project) => project.name);
      if (own.length === 0) return {};
      const stored = own
        .flatMap((each) => setup.names.allOf('projects', each))
        .filter((each) => sees(principal, each));
      const found = await buildIn(stored, { name, commits });
      const console_url = setup.config.publicUrl;
      if (!found) return { project: own[0], console_url };
      const { project, ...build } = found;
      return { project: setup.project(project)?.name, console_url, build };
    },
  });
  return { operations: [status] };
}
