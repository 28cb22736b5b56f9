import { Client, type RequestOptions } from '@modelcontextprotocol/client';
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { messageOf, Refused, Unavailable } from '../schemas/errors.ts';

const PERMANENT = 'signalbox/permanent';

export interface Program {
  name: string;
  version: string;
}

export interface ToolCall {
  name: string;
  arguments: Record<string, unknown>;
  meta: Record<string, unknown>;
}

export type Progress = (message: string) => void;

export interface ToolService {
  list(): Tool[];
  /** A `Refused` that it throws reaches the caller as one; any other error as `Unavailable`. */
  call(call: ToolCall, signal: AbortSignal, progress: Progress): Promise<unknown>;
}

/** MCP makes this an error of the protocol, and not of the tool. */
export class UnknownTool extends Refused {}

interface Presentation {
  /** Tells a model how to use the tools. */
  instructions?: string;
  present?(result: unknown): CallToolResult;
}

const OnTheBus = z.object({ result: z.unknown().optional() });
const forTheBus = (result: unknown): CallToolResult => ({ content: [], structuredContent: { result } });

export function toolServer(
  program: Program,
  service: ToolService,
  { instructions, present = forTheBus }: Presentation = {},
): Server {
  const server = new Server(program, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler('tools/list', () => ({ tools: service.list() }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { signal, notify } }) => {
    const progressToken = params._meta?.progressToken;
    let steps = 0;
    const progress: Progress = (message) => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++steps, message };
      // A client that has gone misses nothing.
      notify({ method: 'notifications/progress', params: notice }).catch(() => {});
    };
    try {
      const call = { name: params.name, arguments: params.arguments ?? {}, meta: params._meta ?? {} };
      return present(await service.call(call, signal, progress));
    } catch (error) {
      if (error instanceof UnknownTool)
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
      const content = [{ type: 'text' as const, text: messageOf(error) }];
      return { isError: true, content, _meta: { [PERMANENT]: error instanceof Refused } };
    }
  });
  return server;
}

export async function serveTools(
  program: Program,
  service: ToolService,
  transport: Transport,
): Promise<Server> {
  const server = toolServer(program, service);
  await server.connect(transport);
  return server;
}

export const textOf = ({ content }: CallToolResult): string =>
  content
    .flatMap((part) => {
      const holder = part.type === 'resource' ? part.resource : part;
      return 'text' in holder ? holder.text : [];
    })
    .join('\n');

export function failureOf(answer: CallToolResult): Error {
  const reason = textOf(answer) || 'the tool failed, and did not say why';
  return answer._meta?.[PERMANENT] ? new Refused(reason) : new Unavailable(reason);
}

const ObjectSchema = z.looseObject({ type: z.literal('object') });

/** Offers a tool that has a contract. */
export const describeTool = (
  name: string,
  { description, input }: { description: string; input: z.ZodType },
): Tool => {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return { name, description, inputSchema: ObjectSchema.parse(schema) };
};

export interface ToolClient {
  call(call: Omit<ToolCall, 'arguments'> & { arguments: unknown }, options: RequestOptions): Promise<unknown>;
  close(): Promise<void>;
}

/** Fails with `Unavailable` when no service answers in time. */
export async function connectToTools(
  program: Program,
  transport: Transport,
  timeout: number,
): Promise<ToolClient> {
  const client = new Client(program);
  await client.connect(transport, { timeout }).catch((cause: unknown) => {
    throw new Unavailable('nobody answered on the bus', { cause });
  });

  return {
    close: () => client.close(),
    async call({ name, arguments: args, meta }, options) {
      const params = { name, arguments: args, _meta: meta };
      const answer = await client.request({ method: 'tools/call', params }, options);
      if (answer.isError) throw failureOf(answer);
      return OnTheBus.parse(answer.structuredContent).result;
    },
  };
}
