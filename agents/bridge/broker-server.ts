import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeTool } from '../../bus/mcp.ts';
import { answerOverHttp } from '../../bus/mcp-http.ts';
import type { AgentSettings } from '../../schemas/config/agent.ts';
import { isToolName, tools } from '../../schemas/tools/index.ts';
import { MountedArguments } from '../../schemas/tools/mounted.ts';
import { VERSION } from '../../schemas/version.ts';
import type { UntypedHub } from '../kit/agent.ts';

const BROKER = { name: 'signalbox-broker', version: VERSION };
const MOUNTED = { description: 'A tool of a mounted MCP server.', input: MountedArguments };

/** What a run is told, so that it can call the broker. */
interface Pass {
  url: string;
  token: string;
  tools: string[];
}

const refuse = (response: ServerResponse, status: number, error: string) =>
  response
    .writeHead(status, { 'content-type': 'application/json', allow: 'POST' })
    .end(JSON.stringify({ error }));

/** The broker as an MCP server over HTTP, for one agent. A token opens it to one attempt, while that lasts. */
export async function openBrokerServer({
  brokerListen,
  brokerUrl,
}: Pick<AgentSettings, 'brokerListen' | 'brokerUrl'>) {
  const runs = new Map<string, { hub: UntypedHub; granted: string[] }>();
  const server = createServer((request, response) => {
    const run = runs.get(request.headers.authorization?.replace(/^bearer +/i, '') ?? '');
    if (!run) return refuse(response, 401, 'this run token is not valid, or its run is over');
    if (request.method !== 'POST') return refuse(response, 405, 'the broker takes only POST');
    answerOverHttp(
      BROKER,
      {
        list: () => run.granted.map((name) => describeTool(name, isToolName(name) ? tools[name] : MOUNTED)),
        call: (call) => run.hub.call(call.name, call.arguments),
      },
      { request, response },
    ).catch(() => response.destroy());
  });
  await once(server.listen(brokerListen ?? { host: '127.0.0.1', port: 0 }), 'listening');
  const { address, family, port } = server.address() as AddressInfo;
  const url = brokerUrl ?? `http://${family === 'IPv6' ? `[${address}]` : address}:${port}/mcp`;

  return {
    async admit<Result>(
      hub: UntypedHub,
      needs: string[],
      run: (pass: Pass) => Promise<Result>,
    ): Promise<Result> {
      const token = randomBytes(32).toString('hex');
      const granted = needs.filter((tool) => hub.has(tool));
      runs.set(token, { hub, granted });
      return run({ url, token, tools: granted }).finally(() => runs.delete(token));
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
