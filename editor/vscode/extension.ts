import { commands, type ExtensionContext, window, workspace } from 'vscode';
import { messageOf } from '../../schemas/errors.ts';
import { UserIsActive } from '../protocol.ts';
import { Account } from './account.ts';
import { Builds } from './builds.ts';
import { createClient, restart } from './client.ts';
import { showMenu } from './menu.ts';
import { Panel } from './panel/panel.ts';
import { CommitTags } from './proposals/commit-tags.ts';
import { codeJob, fixJob, type Job } from './proposals/jobs.ts';
import { Previews } from './proposals/previews.ts';
import { Session } from './proposals/session.ts';
import { signIn } from './sign-in.ts';
import { showInStatusBar } from './status-bar.ts';

let stop: (() => Promise<void>) | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const client = createClient(context);
  const account = new Account(client, context.secrets);
  const builds = new Builds(client);
  const parts = { client, panel: new Panel(context), previews: new Previews(), tags: new CommitTags() };

  let session: Session | undefined;
  async function start(job: Job | undefined): Promise<void> {
    if (!job) return;
    await session?.end();
    session = new Session(parts, job);
    await session.begin();
  }

  function noteActivity(): void {
    if (client.isRunning())
      client.sendNotification(UserIsActive).catch((error: unknown) => client.info(messageOf(error)));
  }

  const actions: Record<string, () => unknown> = {
    menu: () => showMenu(account.status, builds.current),
    signIn: () => signIn(account),
    signOut: () => account.signOut(),
    reconnect: () => account.restore(),
    generateCode: async () => start(await codeJob(client, 'generate')),
    generateTest: async () => start(await codeJob(client, 'test')),
    optimize: async () => start(await codeJob(client, 'optimize')),
    rewrite: async () => start(await codeJob(client, 'rewrite')),
    askForFix: () => start(fixJob(client, builds.current)),
    openTrace: () => builds.openTrace(),
    apply: () => session?.apply(),
    discard: () => session?.discard(),
  };

  context.subscriptions.push(
    account,
    builds,
    parts.panel,
    parts.previews,
    parts.tags,
    showInStatusBar(account, builds),
    ...Object.entries(actions).map(([name, act]) => commands.registerCommand(`signalbox.${name}`, act)),
    workspace.onDidGrantWorkspaceTrust(() => restart(client)),
    window.onDidChangeWindowState(({ focused, active }) => focused && active && noteActivity()),
    window.onDidChangeActiveTextEditor(noteActivity),
  );
  stop = () => client.stop();
  await client.start();
}

export const deactivate = (): Promise<void> | undefined => stop?.();
