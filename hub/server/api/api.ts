import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Access } from '../../policy/access/access.ts';
import type { Principal } from '../../policy/access/principal.ts';
import { type Operation, operation } from '../operation.ts';

const openApi = (operations: Operation[]) =>
  operation({
    method: 'GET',
    path: '/openapi.json',
    summary: 'Describe this API',
    permission: 'view',
    input: z.object({}),
    output: z.object({ openapi: z.string() }),
    // Few hubs are ever asked, so the library is loaded only then.
    run: async () => (await import('./openapi.ts')).documentOf(operations),
  });

export function apiRoutes(operations: Operation[], access: Access) {
  return async (app: FastifyInstance) => {
    app.decorateRequest('principal', null);
    // Before the body is read.
    app.addHook('onRequest', async (request) =>
      request.setDecorator('principal', await access.identify(request.headers)),
    );
    for (const { method, path, invoke, piecesOf } of [...operations, openApi(operations)]) {
      app.route({
        method,
        url: `/api${path}`,
        async handler(request, reply) {
          const { params, query, body } = request;
          const result = await invoke(
            Object.assign({}, query, body, params),
            request.getDecorator<Principal>('principal'),
          );
          if (result instanceof Readable) reply.type('application/x-ndjson');
          return piecesOf
            ? reply.type('application/json; charset=utf-8').send(Readable.from(piecesOf(result)))
            : result;
        },
      });
    }
  };
}
