import type { References } from './events.ts';

export const USUAL_MAINLINES = ['main', 'master'];

/** The branches that a build's change may be meant for, likeliest first. A mainline has none. */
export function targetBranchesOf({ pull_request, branch }: References): string[] {
  if (pull_request?.target_branch) return [pull_request.target_branch];
  return pull_request || (branch && !USUAL_MAINLINES.includes(branch)) ? USUAL_MAINLINES : [];
}
