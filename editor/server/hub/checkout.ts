import { repositoryPath } from '../../../schemas/config/matching.ts';
import { branchIn, gitLines } from '../git.ts';

const RECENT_COMMITS = 20;

/** All that the hub is told of a repository. */
export interface Checkout {
  branch: string;
  /** Its remotes' paths, such as `acme/shop`, without the host or any login. */
  repositories: string[];
  /** Of the branch, here and as pushed, newest first. */
  commits: string[];
  head: string | undefined;
}

export async function checkoutIn(root: string): Promise<Checkout | undefined> {
  const branch = await branchIn(root);
  if (!branch) return undefined;
  const [remotes, [head], pushed] = await Promise.all([
    gitLines(root, 'config', '--get-regexp', String.raw`^remote\..*\.url$`),
    gitLines(root, 'rev-parse', '--verify', '--quiet', 'HEAD'),
    gitLines(root, 'for-each-ref', '--format=%(objectname)', `refs/remotes/*/${branch}`),
  ]);
  const options = ['--first-parent', '--date-order', `--max-count=${RECENT_COMMITS}`];
  const commits = head ? await gitLines(root, 'rev-list', ...options, head, ...pushed) : [];
  const urls = remotes.map((line) => line.slice(line.indexOf(' ') + 1));
  // A hub on this machine may have been given the folder itself.
  return {
    branch,
    head,
    commits,
    repositories: [...new Set((urls.length > 0 ? urls : [root]).map(repositoryPath))],
  };
}
