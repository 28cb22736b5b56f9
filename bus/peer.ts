import {
  type CallToolResult,
  Client,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type Tool,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { McpServerSettings } from '../schemas/config/mcp-server.ts';
import { messageOf, Refused, Unavailable } from '../schemas/errors.ts';
import { VERSION } from '../schemas/version.ts';
import type { ToolCall } from './mcp.ts';
import { cleanEnvironment } from './supervisor.ts';

const CONNECT_MS = 30_000;
/** A program that is silent this long when asked for the newest revision is spoken to in an earlier one. */
const PROBE_MS = 10_000;
const MOST_PAGES = 100;
/** The caller's signal says when a call has taken too long. */
const NO_TIMEOUT = 2 ** 31 - 1;
const LASTING_ERRORS: number[] = [ProtocolErrorCode.InvalidParams, ProtocolErrorCode.MethodNotFound];

/** A connection to someone else's MCP server. */
export interface Peer {
  name: string;
  version: string;
  tools: Tool[];
  /** Settles when the server has ended or stopped answering. Connect again then. */
  lost: Promise<void>;
  /** Closes the connection, and so ends a program, unless the server answers soon. */
  checkAlive(): Promise<unknown>;
  call(call: ToolCall, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

function transportTo({ command = [], env, url, headers }: McpServerSettings, cwd: string) {
  if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  const [program = '', ...args] = command;
  return new StdioClientTransport({ command: program, args, cwd, env: { ...cleanEnvironment(), ...env } });
}

/** Node's `fetch` keeps the real reason in the cause. */
const reasonOf = (error: unknown): string =>
  messageOf(error instanceof Error && error.cause ? error.cause : error);

/** Starts or reaches the server, and learns its tools. `stopping` ends the attempt. */
export async function connectToPeer(
  settings: McpServerSettings,
  cwd: string,
  stopping?: AbortSignal,
): Promise<Peer> {
  stopping?.throwIfAborted();
  const client = new Client(
    { name: 'signalbox', version: VERSION },
    {
      versionNegotiation: { mode: 'auto', probe: { timeoutMs: settings.url ? CONNECT_MS : PROBE_MS } },
      listMaxPages: MOST_PAGES,
    },
  );
  const close = () => client.close();
  const lost = new Promise<void>((resolve) => {
    client.onclose = resolve;
  });
  // An HTTP server that dies in the middle of an answer leaves its call open, so ask whether it is still there.
  let probe: Promise<unknown> | undefined;
  const checkAlive = () => {
    const ask = client.getProtocolEra() === 'modern' ? 'discover' : 'ping';
    // Even a complaint is an answer.
    probe ??= client[ask]({ timeout: CONNECT_MS })
      .catch((error: unknown) => (error instanceof ProtocolError ? undefined : close()))
      .finally(() => (probe = undefined));
    return probe;
  };

  stopping?.addEventListener('abort', close);
  const { tools } = await client
    .connect(transportTo(settings, cwd), { timeout: CONNECT_MS, signal: stopping })
    .then(() => client.listTools(undefined, { timeout: CONNECT_MS }))
    .catch(async (error: unknown) => {
      await close();
      const server = settings.url ? new URL(settings.url).origin : `"${settings.command?.[0]}"`;
      throw new Unavailable(`${server} did not answer as an MCP server with tools: ${reasonOf(error)}`);
    })
    .finally(() => stopping?.removeEventListener('abort', close));
  if (settings.url) client.onerror = checkAlive;

  return {
    name: client.getServerVersion()?.name ?? '',
    version: client.getServerVersion()?.version ?? '',
    tools,
    lost,
    close,
    checkAlive,
    async call({ name, arguments: args, meta }, signal) {
      const tool = tools.find((each) => each.name === name);
      // The definition says which arguments go in headers too. The caller checks the answer.
      const toolDefinition = tool && { ...tool, outputSchema: undefined };
      try {
        return await client.callTool(
          { name, arguments: args, _meta: meta },
          { signal, timeout: NO_TIMEOUT, toolDefinition },
        );
      } catch (error) {
        const isLasting = error instanceof ProtocolError && LASTING_ERRORS.includes(error.code);
        throw isLasting ? new Refused(error.message) : new Unavailable(reasonOf(error));
      }
    },
  };
}
