import { z } from 'zod';
import { McpServerSettings } from './mcp-server.ts';
import { Duration, oneOrMany } from './values.ts';

const Names = oneOrMany(z.string().min(1));

export const MountSettings = McpServerSettings.extend({
  allow: Names.describe('The only tools of the server that agents can be granted'),
  readOnly: Names.default([]).describe(
    'Those of them that need no approval. What a server says of its own tools does not count',
  ),
  projects: Names.describe(
    'Globs of the projects whose runs may use it. Only `"*"` takes in events of no project',
  ),
  timeout: Duration.optional().describe('Of one call; 30s unless set'),
  callsPerMinute: z.int().positive().default(600).describe('Of each tool, in each project'),
}).superRefine(({ command, url, allow, readOnly }, context) => {
  if (!command === !url) context.addIssue({ code: 'custom', message: 'give either a command or a url' });
  for (const tool of readOnly.filter((name) => !allow.includes(name)))
    context.addIssue({ code: 'custom', path: ['readOnly'], message: `"${tool}" is not in allow` });
});
export type MountSettings = z.infer<typeof MountSettings>;
