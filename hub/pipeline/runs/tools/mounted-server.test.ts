import { expect, test } from 'vitest';
import { ROOT } from '../../../../test/support/cli.ts';
import { cleanUp } from '../../../../test/support/scratch.ts';
import { MountedServer } from './mounted-server.ts';

const NEWEST_ONLY = `
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
serveStdio(() => {
  const server = new McpServer({ name: 'maps', version: '1' });
  server.registerTool('find', { inputSchema: z.object({ at: z.tuple([z.number(), z.string()]) }) },
    ({ at }, { mcpReq }) => ({ content: [{ type: 'text', text: at.join() + ' for ' + mcpReq._meta.trace_id }] }));
  return server;
}, { legacy: 'reject' });`;

test('a server that speaks only revision 2026-07-28 is mounted, and its schemas are read as 2020-12', async () => {
  const command = [process.execPath, '--input-type=module', '--eval', NEWEST_ONLY];
  const server = new MountedServer({ command, allow: ['find'] } as any, ROOT);
  cleanUp(() => server.close());
  await server.connect();

  expect(server.faultIn('find', { at: [1, 'north'] })).toBeUndefined();
  expect(server.faultIn('find', { at: ['north', 1] })).toContain('must be number');
  const scope: any = { event: { trace_id: 'abc' }, signal: new AbortController().signal };
  expect(await server.call('find', { at: [1, 'north'] }, scope)).toMatchObject({ text: '1,north for abc' });
});
