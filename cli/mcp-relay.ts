import {
  isJSONRPCRequest,
  isSpecType,
  type JSONRPCRequest,
  ProtocolErrorCode,
  type RequestId,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../schemas/errors.ts';
import { HubClient } from './hub-client.ts';

/**
 * Passes an editor's requests from stdio to the hub's `/mcp`. Each has a connection of its own, so closing that
 * cancels it. The login is read afresh each time, so the editor outlasts a restart of the hub.
 */
export async function relayMcp(config: string): Promise<void> {
  const editor = new StdioServerTransport();
  const inHand = new Map<RequestId, AbortController>();

  async function exchange(request: JSONRPCRequest, cancelled: AbortSignal): Promise<void> {
    const { url, token } = (await HubClient.for({ config })).login;
    const hub = new StreamableHTTPClientTransport(new URL(`${url.replace(/\/$/, '')}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    });
    await hub.start();
    await new Promise<void>((resolve, reject) => {
      if (cancelled.aborted) return resolve();
      cancelled.addEventListener('abort', () => resolve());
      hub.onerror = (error) =>
        reject(new Error(`The call to ${new URL(url).origin} failed: ${error.message}`));
      hub.onmessage = (message) => {
        void editor.send(message);
        if ('id' in message) resolve();
      };
      hub.send(request).catch(reject);
    }).finally(() => hub.close());
  }

  async function forward(request: JSONRPCRequest): Promise<void> {
    const { id } = request;
    const controller = new AbortController();
    inHand.set(id, controller);
    await exchange(request, controller.signal).catch((error: unknown) =>
      editor.send({
        jsonrpc: '2.0',
        id,
        error: { code: ProtocolErrorCode.InternalError, message: messageOf(error) },
      }),
    );
    inHand.delete(id);
  }

  // A hub keeps no session, so no other notification means anything to it.
  editor.onmessage = (message) => {
    if (isJSONRPCRequest(message)) return void forward(message);
    const id = isSpecType.CancelledNotification(message) ? message.params.requestId : undefined;
    if (id !== undefined) inHand.get(id)?.abort();
  };
  editor.onerror = () => console.error('Dropped a line that is no JSON-RPC message.');
  await editor.start();
}
