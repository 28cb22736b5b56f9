import { commands, type QuickPickItem, QuickPickItemKind, window, workspace } from 'vscode';
import type { Abilities, Ability } from '../../schemas/api/abilities.ts';
import type { BranchStatus, HubStatus } from '../protocol.ts';
import { describe } from './status-bar.ts';

type Entry = QuickPickItem & { command?: string };

const CODE_JOBS: (Entry & { needs: Ability })[] = [
  { label: '$(sparkle) Generate Code…', command: 'signalbox.generateCode', needs: 'generate_code' },
  { label: '$(beaker) Generate a Test', command: 'signalbox.generateTest', needs: 'generate_test' },
  { label: '$(zap) Optimize the Selection', command: 'signalbox.optimize', needs: 'optimize_code' },
  { label: '$(diff) Rewrite Side by Side', command: 'signalbox.rewrite', needs: 'optimize_code' },
];
const SIGN_IN = { label: '$(sign-in) Sign In…', command: 'signalbox.signIn' };
const SIGN_OUT = { label: '$(sign-out) Sign Out', command: 'signalbox.signOut' };

const group = (label: string, entries: Entry[]): Entry[] =>
  entries.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...entries] : [];

function forBuild(build: BranchStatus['build']): Entry[] {
  const open = { label: "$(link-external) Open the Build's Trace", command: 'signalbox.openTrace' };
  const fix = { label: '$(wrench) Ask for a Fix', command: 'signalbox.askForFix' };
  return build ? [open, ...(build.can_fix ? [fix] : [])] : [];
}

function forAccount(url: string, { name, role, cannot }: Abilities): Entry {
  const lack = cannot.find(({ ability }) => ability === 'generate_code');
  return {
    ...SIGN_OUT,
    description: `${name} (${role}) at ${url}`,
    detail: lack && `No suggestions: ${lack.reason}`,
  };
}

function entriesFor(hub: HubStatus, branch: BranchStatus | undefined): Entry[] {
  if (!workspace.isTrusted)
    return [{ label: '$(shield) Manage Workspace Trust', command: 'workbench.trust.manage' }];
  if (hub.state === 'signed_out') return [SIGN_IN];
  if (hub.state !== 'connected')
    return [{ label: '$(refresh) Reconnect', command: 'signalbox.reconnect' }, SIGN_IN, SIGN_OUT];
  const hasFile = window.activeTextEditor?.document.uri.scheme === 'file';
  return [
    ...group('build', forBuild(branch?.build)),
    ...group(
      'code',
      CODE_JOBS.filter(({ needs }) => hasFile && hub.abilities.can.includes(needs)),
    ),
    ...group('account', [forAccount(hub.url, hub.abilities)]),
  ];
}

/** What a click on the status bar offers. */
export async function showMenu(hub: HubStatus, branch: BranchStatus | undefined): Promise<void> {
  const options = { title: 'Signalbox', placeHolder: describe(hub, branch) };
  const entry = await window.showQuickPick(entriesFor(hub, branch), options);
  if (entry?.command) await commands.executeCommand(entry.command);
}
