import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  type McpHandlerRequestOptions,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { type Program, type ToolService, toolServer } from './mcp.ts';

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** If it has been read already. */
  body?: unknown;
}

const JsonObject = z.record(z.string(), z.unknown());
const WantsProgress = z.object({
  params: z.object({ _meta: z.object({ progressToken: z.union([z.string(), z.number()]) }) }),
});

/** Some clients read only the text, and some only the structure. */
const present = (result: unknown): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(result) }],
  structuredContent: JsonObject.parse(result),
});

/**
 * Answers one POST of Streamable HTTP, in whichever revision it speaks, and keeps nothing.
 * A call's signal fires if its client goes away.
 */
export async function answerOverHttp(
  { instructions, ...program }: Program & { instructions?: string },
  service: ToolService,
  { request, response, body }: Exchange,
): Promise<void> {
  const server = toolServer(program, service, { instructions, present });
  response.once('close', () => void server.close());

  async function fetch(incoming: Request, options?: McpHandlerRequestOptions): Promise<Response> {
    if (!(await isLegacyRequest(incoming, body)))
      return createMcpHandler(() => server).fetch(incoming, options);
    // The SDK's own handler would answer these with an event stream, where plain JSON mostly does.
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: !WantsProgress.safeParse(body).success,
    });
    await server.connect(transport);
    return transport.handleRequest(incoming, options);
  }
  await toNodeHandler({ fetch })(request, response, body);
}
