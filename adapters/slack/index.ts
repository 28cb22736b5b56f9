import { z } from 'zod';
import { Duration, Secret } from '../../schemas/config/values.ts';
import { defineAdapter } from '../../schemas/ports/adapter.ts';
import { HttpClient, httpSettings } from '../kit/http/client.ts';
import { SlackApi } from './api.ts';
import { Channel } from './channel.ts';
import { slackMessage } from './render.ts';

const WEB_API = 'https://slack.com/api';

export default defineAdapter({
  settings: z
    .strictObject({
      ...httpSettings,
      token: Secret.optional(),
      channel: z
        .string()
        .regex(/^[CGD][A-Z0-9]+$/, "write the channel's id, such as C0123ABCD, which its details show")
        .optional(),
      editWithin: Duration.prefault('4h').describe('After this, bad news on a topic gets a new message'),
      settleTime: Duration.prefault('3s').describe('How long a write whose answer was lost may take to show'),
    })
    .refine(
      ({ url, token, channel }) => (token ? channel : url && !channel),
      "give either url, for an incoming webhook, or a bot's token and channel",
    ),

  connect({ url = WEB_API, token, channel, ...settings }) {
    if (token && channel) {
      const topic = new Channel(new SlackApi({ ...settings, url }, token), { ...settings, channel });
      return { comments: { topic }, check: () => topic.check() };
    }

    const http = new HttpClient({ ...settings, url, service: 'Slack' });
    return {
      outlet: {
        async send(reply) {
          await http.send({ method: 'POST', json: slackMessage(reply), signal: reply.signal });
        },
      },
    };
  },
});
