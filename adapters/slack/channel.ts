import { z } from 'zod';
import type { AddressOf } from '../../schemas/address.ts';
import { messageOf, NotFound } from '../../schemas/errors.ts';
import type { Check } from '../../schemas/ports/adapter.ts';
import type { Comments, Posted, Reply, Thread } from '../../schemas/ports/reply.ts';
import { isOver } from '../kit/payload/status.ts';
import type { SlackApi } from './api.ts';
import { slackMessage } from './render.ts';

const Bot = z.object({ user: z.string(), bot_id: z.string().optional() });
const Sent = z.object({ ts: z.string() });
const History = z.object({
  messages: z.array(
    Sent.extend({
      bot_id: z.string().nullish(),
      metadata: z.object({ event_payload: z.looseObject({}).optional() }).optional(),
    }),
  ),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

export interface ChannelSettings {
  channel: string;
  editWithin: number;
  settleTime: number;
}

/** A topic is one message, edited in place. Its marker is in the metadata, which no text can forge. */
export class Channel implements Comments<AddressOf<'topic'>> {
  readonly settleMs: number;

  constructor(
    private readonly api: SlackApi,
    private readonly settings: ChannelSettings,
  ) {
    this.settleMs = settings.settleTime;
  }

  async find({ marker, signal }: Thread): Promise<Posted[]> {
    const me = await this.api.call('auth.test', Bot, { signal });
    const query = {
      channel: this.settings.channel,
      oldest: this.#oldest(),
      include_all_metadata: true,
      limit: 200,
    };
    const ours: Posted[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.api.call('conversations.history', History, {
        query: { ...query, cursor },
        signal,
      });
      for (const { ts, bot_id, metadata } of page.messages)
        if (bot_id === me.bot_id && metadata?.event_payload?.marker === marker) ours.unshift({ id: ts });
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return ours;
  }

  async create(thread: Thread, reply: Reply): Promise<Posted> {
    const { ts } = await this.api.call('chat.postMessage', Sent, {
      json: this.#message(thread, reply),
      signal: thread.signal,
    });
    return { id: ts };
  }

  async update(thread: Thread, { id: ts }: Posted, reply: Reply): Promise<void> {
    // An edit notifies nobody, so bad news must not go into a message that has long scrolled away.
    if (Number(ts) < this.#oldest() && !isOver(reply.event))
      throw new NotFound('the message is too old to be seen');
    await this.api.call('chat.update', z.unknown(), {
      json: { ...this.#message(thread, reply), ts },
      signal: thread.signal,
    });
  }

  async remove({ signal }: Thread, { id: ts }: Posted): Promise<void> {
    await this.api.call('chat.delete', z.unknown(), { json: { channel: this.settings.channel, ts }, signal });
  }

  async check(): Promise<Check[]> {
    const { channel } = this.settings;
    const subject = `Slack channel ${channel}`;
    try {
      const { user } = await this.api.call('auth.test', Bot, {});
      await this.api.call('conversations.history', History, { query: { channel, limit: 1 } });
      return [{ subject, ok: true, detail: `${user} is in the channel and can read it back` }];
    } catch (error) {
      return [{ subject, ok: false, detail: messageOf(error) }];
    }
  }

  #message({ marker }: Thread, reply: Reply) {
    const metadata = { event_type: 'signalbox_reply', event_payload: { marker } };
    return { channel: this.settings.channel, ...slackMessage(reply), metadata };
  }

  /** In epoch seconds, as a message's id is. Older messages belong to earlier rounds of their topic. */
  #oldest(): number {
    return Math.floor((Date.now() - this.settings.editWithin) / 1000);
  }
}
