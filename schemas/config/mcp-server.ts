import { z } from 'zod';
import { HttpUrl, LabelFilter } from './values.ts';

/** How to reach someone else's MCP server. */
export const McpServerSettings = z.strictObject({
  command: z
    .array(z.union([z.string(), z.number()]).transform(String), 'write a list, such as [python3, agent.py]')
    .min(1)
    .optional()
    .describe("An MCP server on stdio: the program and its arguments, run in the config's folder"),
  env: LabelFilter.optional().describe(
    "The command's environment. Of the hub's it gets only PATH, HOME, LANG, TZ, TMPDIR, USER, LOGNAME, SHELL, TERM and NODE_EXTRA_CA_CERTS",
  ),
  url: HttpUrl.optional().describe('An MCP server on Streamable HTTP'),
  headers: LabelFilter.optional().describe('Sent to the url'),
});
export type McpServerSettings = z.infer<typeof McpServerSettings>;
