import type { Connection } from 'vscode-languageserver';
import { AskForFix, HubStatusChanged, SignIn, SignOut } from '../../protocol.ts';
import type { HubSession } from './session.ts';

export function answerHubRequests({ connection, hub }: { connection: Connection; hub: HubSession }): void {
  hub.on('status', (status) => void connection.sendNotification(HubStatusChanged, status));
  connection.onRequest(SignIn, (login) => hub.use(async () => login));
  connection.onRequest(SignOut, () => hub.use(undefined));
  connection.onRequest(AskForFix, async (build) => {
    const path = `/traces/${encodeURIComponent(build.trace_id)}/fix`;
    const { trace_id } = await hub.call<{ trace_id: string }>('POST', path);
    return { trace_id, url: await hub.linkTo(trace_id) };
  });
}
