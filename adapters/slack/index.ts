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
      url: httpSettings.url.describe(`An incoming webhook or, with a token, the Web API (${WEB_API})`),
      token: Secret.optional().describe("A bot's token"),
      channel: z
        .string()
        .regex(/^[CGD][A-Z0-9]+$/, "write the channel's id, such as C0123ABCD, which its details show")
        .optional()
        .describe("The id from the channel's details, not its name"),
      editWithin: Duration.prefault('4h').describe(
        'An edit notifies nobody, so an alert that fires when its message is older than this gets a new one. A resolution edits the latest at any age',
      ),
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
