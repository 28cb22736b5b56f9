import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { PAGES } from '../../../schemas/api/pages.ts';

/** `npm run build` puts the console beside the compiled hub. */
const built = (path: string) => fileURLToPath(new URL(`../../../console/${path}`, import.meta.url));

const sendPage = (reply: FastifyReply) => reply.sendFile('index.html', built(''), { cacheControl: false });

/** Each page is the same file, which holds no data and is the login page until there is a login. */
export async function servePages(app: FastifyInstance): Promise<void> {
  await app.register(fastifyStatic, {
    root: built('assets'),
    prefix: '/assets/',
    // Their names hold their hashes.
    immutable: true,
    maxAge: '1y',
  });
  for (const page of Object.values(PAGES)) app.get(page, (_request, reply) => sendPage(reply));
  app.get('/*', ({ headers, url }, reply) =>
    headers.accept?.includes('text/html') && !url.startsWith('/api/')
      ? sendPage(reply.code(404))
      : reply.callNotFound(),
  );
}
