// A plain MCP server, with no part of Signalbox in it. It quotes the runbook of an alert. Try it:
//   signalbox agent try prometheus examples/alert.json --repo . -- node examples/agents/on-the-sdk.mjs
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const program = { name: 'runbook', version: '1.0.0' };

async function callBroker({ url, token }, name, args) {
  const client = new Client(program);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client.callTool({ name, arguments: args }).finally(() => client.close());
}

const server = new McpServer(program);
server.registerTool(
  'quote_runbook',
  {
    description: 'Quotes the runbook of an alert',
    inputSchema: z.object({ event: z.looseObject({}) }),
    _meta: { 'signalbox/handles': ['incident_analysis'], 'signalbox/needs': ['read_file'] },
  },
  async ({ event }, { mcpReq: { _meta } }) => {
    const path = `runbooks/${event.labels.alertname}.md`;
    const file = await callBroker(_meta['signalbox/broker'], 'read_file', { path });
    // A temporary failure is passed on, so that the hub runs this again.
    if (file.isError && !file._meta['signalbox/permanent']) return file;

    const text = file.isError ? `There is no ${path}` : `From ${path}\n${file.structuredContent.text}`;
    return { content: [{ type: 'text', text }] };
  },
);
await server.connect(new StdioServerTransport());
