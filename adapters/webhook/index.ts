import {
  defineAdapter,
  HttpClient,
  HttpUrl,
  httpSettings,
  Secret,
  standardSignature,
  z,
} from '../kit/index.ts';

export default defineAdapter({
  settings: z.strictObject({
    ...httpSettings,
    url: HttpUrl.describe('Where replies are posted'),
    secret: Secret.optional().describe('Signs each post'),
  }),

  connect({ secret, ...settings }, { name }) {
    const http = new HttpClient({ ...settings, service: `The webhook "${name}"` });
    return {
      outlet: {
        async send({ id, agent, event, report, signal }) {
          const body = JSON.stringify({ trace_id: event.trace_id, agent, event, report });
          const timestamp = String(Math.floor(Date.now() / 1000));
          const headers = {
            'content-type': 'application/json',
            'webhook-id': id,
            'webhook-timestamp': timestamp,
            ...(secret && { 'webhook-signature': standardSignature(secret, id, timestamp, body) }),
          };
          await http.send({ method: 'POST', headers, body, signal });
        },
      },
    };
  },
});
