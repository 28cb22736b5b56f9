import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { Access } from '../access/access.ts';
import type { Principal } from '../access/principal.ts';
import { openApi } from './openapi.ts';
import type { Operation } from './operation.ts';

export function apiRoutes(operations: Operation[], access: Access) {
  return async (app: FastifyInstance) => {
    app.decorateRequest('principal', null);
    // Before the body is read.
    app.addHook('onRequest', async (request) =>
      request.setDecorator('principal', await access.identify(request.headers)),
    );
    for (const operation of [...operations, openApi(operations)]) {
      app.route({
        method: operation.method,
        url: `/api${operation.path}`,
        async handler(request, reply) {
          const { params, query, body } = request;
          const result = await operation.invoke(
            Object.assign({}, query, body, params),
            request.getDecorator<Principal>('principal'),
          );
          if (result instanceof Readable) reply.type('application/x-ndjson');
          return result;
        },
      });
    }
  };
}
