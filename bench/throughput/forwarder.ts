/** The yardstick: Fastify takes an alert and posts it on, storing nothing. */
import Fastify from 'fastify';
import { Pool } from 'undici';

const sink = new Pool(String(process.argv[2]), { connections: 32 });
const app = Fastify();
app.post('/hooks/alerts', async (request, reply) => {
  const body = JSON.stringify({ event: request.body });
  const answer = await sink.request({
    path: '/',
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  await answer.body.dump();
  return reply.code(202).send({});
});
console.log(`The forwarder is ready at ${await app.listen({ host: '127.0.0.1', port: 0 })}`);
