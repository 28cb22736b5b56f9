import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import { Failure } from '../../../schemas/api/failure.ts';
import { ROLES_THAT_MAY } from '../../../schemas/api/roles.ts';
import { TraceSummary } from '../../../schemas/api/traces.ts';
import { Grant } from '../../../schemas/declaration.ts';
import { Event } from '../../../schemas/events.ts';
import { Report } from '../../../schemas/report.ts';
import { VERSION } from '../../../schemas/version.ts';
import type { Operation, Output } from '../operation.ts';

const json = (schema: z.ZodType) => ({ 'application/json': { schema } });

const answerOf = (output: Output) =>
  'eachLine' in output
    ? {
        description: 'JSON Lines; the schema is that of one line',
        content: { 'application/x-ndjson': { schema: output.eachLine } },
      }
    : { description: 'Done', content: json(output) };

function requestOf({ method, path, input }: Operation) {
  const isInPath = (name: string) => path.split('/').includes(`:${name}`);
  const fields = (keep: (name: string) => boolean) =>
    z.object(Object.fromEntries(Object.entries(input.shape).filter(([name]) => keep(name))));
  const inPath = fields(isInPath);
  const rest = fields((name) => !isInPath(name));
  if (method !== 'POST') return { requestParams: { path: inPath, query: rest } };
  return {
    requestParams: { path: inPath },
    requestBody: { required: !rest.safeParse({}).success, content: json(rest) },
  };
}

function describe(operation: Operation): ZodOpenApiOperationObject {
  const { method, path, summary, permission, output } = operation;
  return {
    operationId: `${method.toLowerCase()}${path}`.replace(/\W+/g, '_'),
    summary,
    description: `For the roles: ${ROLES_THAT_MAY[permission].join(', ')}.`,
    'x-roles': ROLES_THAT_MAY[permission],
    ...requestOf(operation),
    responses: { 200: answerOf(output), default: { $ref: '#/components/responses/Failure' } },
  };
}

export function documentOf(operations: Operation[]): ReturnType<typeof createDocument> {
  const paths: ZodOpenApiPathsObject = {};
  for (const each of operations) {
    const path = each.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [each.method.toLowerCase()]: describe(each) };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Signalbox', version: VERSION },
    servers: [{ url: '/api' }],
    security: [{ token: [] }],
    paths,
    components: {
      // Several answers hold these, so they are written once.
      schemas: { Event, Grant, Report, TraceSummary },
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Failure: { description: 'What went wrong', content: json(Failure) } },
    },
  });
}
