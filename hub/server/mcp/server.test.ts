import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { Unavailable } from '../../../schemas/errors.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { EditorServer } from './server.ts';

test.each([
  ['waits', 1],
  ['has gone', 0],
])('a caller who %s by the time that the server is loaded starts %i run', async (caller, runs) => {
  const summon = vi.fn().mockRejectedValue(new Unavailable('the agent is away'));
  const parts: any = {
    index: new EventEmitter(),
    agents: {
      declarations: () => [{ name: 'mine', handles: ['test_result'] }],
      isServing: () => true,
      summon,
    },
    setup: { routes: { configured: [] }, config: { agents: {}, projects: new Map() }, redact: String },
  };
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => listener.close().closeAllConnections());

  const leaving = new AbortController();
  const params = { name: 'mine', arguments: { text: 'a log' } };
  const asked = fetch(`http://127.0.0.1:${(listener.address() as any).port}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    signal: leaving.signal,
  });
  const ended = Promise.allSettled([asked]);
  const [request, response] = await once(listener, 'request');
  const body = await json(request);
  if (caller === 'has gone') {
    leaving.abort();
    await once(response, 'close');
  }

  const server = new EditorServer(parts, new AbortController().signal);
  await server.answer({ name: 'ada', role: 'admin', projects: ['*'] }, { request, response, body });
  await ended;
  expect(summon).toHaveBeenCalledTimes(runs);
});
