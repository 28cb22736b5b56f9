import { Disposable, StatusBarAlignment, ThemeColor, window, workspace } from 'vscode';
import { shortCommit } from '../../text/wording.ts';
import type { BranchStatus, HubStatus } from '../protocol.ts';
import type { Account } from './account.ts';
import type { Builds } from './builds.ts';

const ICONS = { passed: 'pass', failed: 'error', aborted: 'circle-slash' };

const at = (commit: string | undefined) => (commit ? ` at ${shortCommit(commit)}` : '');

/** In a sentence, what the hub or the branch's build is at. */
export function describe(hub: HubStatus, branch: BranchStatus | undefined): string {
  if (!workspace.isTrusted) return 'Only the local checks run until you trust this workspace';
  if (hub.state === 'signed_out') return 'Local checks are on. Sign in to a hub for builds and suggestions';
  if (hub.state !== 'connected') return `Local checks are on. ${hub.reason}`;
  if (!branch?.branch) return `Signed in to ${hub.url}. No branch is checked out`;
  if (!branch.project) return `${hub.url} has named no project for this repository`;
  if (!branch.build) return `The hub has seen no build of ${branch.branch}`;
  return `${branch.branch}${at(branch.build.commit)}: ${branch.build.title.replaceAll('`', '')}`;
}

function labelOf({ state }: HubStatus, build: BranchStatus['build']): string {
  if (state === 'unreachable') return '$(debug-disconnect) Signalbox: offline';
  if (state === 'refused') return '$(key) Signalbox: sign in again';
  if (state === 'signed_out') return '$(plug) Signalbox';
  if (!build) return '$(circle-large-outline) Signalbox: no build';
  return `$(${ICONS[build.state]}) Build ${build.state}${build.is_of_head ? '' : at(build.commit)}`;
}

export function showInStatusBar(account: Account, builds: Builds): Disposable {
  const item = window.createStatusBarItem('build', StatusBarAlignment.Left, 0);
  item.name = 'Signalbox';
  item.command = 'signalbox.menu';

  function update() {
    const build = account.status.state === 'connected' ? builds.current?.build : undefined;
    item.text = labelOf(account.status, build);
    item.tooltip = describe(account.status, builds.current);
    const isRed = build?.state === 'failed' && build.is_of_head;
    item.backgroundColor = isRed ? new ThemeColor('statusBarItem.errorBackground') : undefined;
  }
  update();
  item.show();
  return Disposable.from(item, account.onDidChange(update), builds.onDidChange(update));
}
