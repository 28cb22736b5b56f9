import { type ExtensionContext, workspace } from 'vscode';
import { LanguageClient, RevealOutputChannelOn, TransportKind } from 'vscode-languageclient/node';

const LONGEST_STOP_MS = 60_000;

/** The server runs on VS Code's own Node.js. */
export function createClient(context: ExtensionContext): LanguageClient {
  const options = {
    // Windows looks for a program in the working directory first, so that must not be the workspace.
    cwd: context.extensionPath,
    // A repository's config can make git run any command. With this, git finds no repository and reads no such config.
    get env() {
      return workspace.isTrusted ? {} : { GIT_DIR: context.asAbsolutePath('no-repository') };
    },
  };
  return new LanguageClient(
    'signalbox',
    'Signalbox',
    { module: context.asAbsolutePath('server/server.mjs'), transport: TransportKind.ipc, options },
    { documentSelector: [{ scheme: 'file' }], revealOutputChannelOn: RevealOutputChannelOn.Never },
  );
}

/** The library's own restart fails on a server that is still starting, or that takes two seconds to stop. */
export async function restart(client: LanguageClient): Promise<void> {
  await client.start();
  await client.stop(LONGEST_STOP_MS);
  await client.start();
}
