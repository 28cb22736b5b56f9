import { z } from 'zod';
import { McpServerSettings } from './mcp-server.ts';
import { OwnLogin } from './nats.ts';
import { HttpUrl, ListenAddress } from './values.ts';

export const AgentSettings = McpServerSettings.extend({
  module: z
    .string()
    .optional()
    .describe(
      'A file whose default export comes from `defineAgent`. Choose one of `module`, `command`, `url` and `remote`',
    ),
  remote: z.boolean().optional().describe('It runs elsewhere, under "signalbox agent"'),
  login: OwnLogin.optional(),
  brokerListen: ListenAddress.optional().describe(
    'Where an MCP server reaches the broker, in plain HTTP. A free port on loopback unless set',
  ),
  brokerUrl: HttpUrl.optional().describe('That address as the server sees it'),
  mcp: z
    .boolean()
    .optional()
    .describe(
      'False keeps developers from calling it on a text of their own, as for an agent that acts on other systems by itself',
    ),
  grant: z
    .array(z.string())
    .optional()
    .describe('The only tools that it may have. An MCP server that declares no needs gets these'),
}).refine(
  ({ module, command, url, remote }) => [module, command, url, remote].filter(Boolean).length <= 1,
  'choose one of module, command, url and remote',
);
export type AgentSettings = z.infer<typeof AgentSettings>;
