import { setTimeout as sleep } from 'node:timers/promises';
import type { JsMsg, StoredMsg } from '@nats-io/jetstream';
import { Unavailable } from '../../../schemas/errors.ts';
import { fromNats, type StoredMessage } from '../format/message.ts';
import { type Position, streamName } from '../format/streams.ts';
import { onLiveServer } from './placement.ts';
import type { Store } from './store.ts';

const FETCH_MS = 2000;
const EMPTY_FETCHES = 15;
const SILENT_CONSUMER_MS = 3 * FETCH_MS;
const NEW_CONSUMER_MS = 50;
const LAG_TIMEOUT_MS = 2000;

export const lastSequence = async ({ manager }: Store, name: string): Promise<number> =>
  (await manager.streams.info(name)).state.last_seq;

/** The first message that is still there, at or after a sequence. */
export const nextMessage = (
  { manager }: Pick<Store, 'manager'>,
  name: string,
  seq: number,
  subject = '>',
): Promise<StoredMsg | null> => {
  const request = { seq, next_by_subj: subject };
  return manager.streams.getMessage(name, request);
};

export async function* messagesOn(store: Pick<Store, 'manager'>, name: string, subject: string) {
  let message = await nextMessage(store, name, 1, subject);
  for (; message; message = await nextMessage(store, name, message.seq + 1, subject)) yield message;
}

export async function fetchMessage(
  { manager }: Store,
  { stream, sequence }: Position,
): Promise<StoredMessage | undefined> {
  const found = await manager.streams.getMessage(streamName(stream), { seq: sequence });
  return found ? fromNats(found, found.header) : undefined;
}

/** Waits until the stream's leader, which answers every read, is as far as this. A replica may be ahead of it. */
export async function leaderReached(store: Store, { stream, sequence }: Position): Promise<void> {
  const deadline = performance.now() + LAG_TIMEOUT_MS;
  while ((await lastSequence(store, streamName(stream))) < sequence) {
    if (performance.now() > deadline)
      throw new Unavailable('NATS is behind this hub; if that lasts, run "signalbox audit verify"');
    await sleep(20);
  }
}

export interface Span {
  after: number;
  through: number;
  /** How many messages may be in memory, twice over. */
  batch: number;
}

/** Reads part of a stream in order, no faster than the caller takes it. It never ends early in silence. */
export async function* readStream(
  store: Store,
  name: string,
  { after, through, batch }: Span,
): AsyncGenerator<JsMsg[]> {
  const isMore = async (position: number) =>
    position < through && ((await nextMessage(store, name, position + 1))?.seq ?? Infinity) <= through;
  if (!(await isMore(after))) return;

  const consumerAfter = (position: number) =>
    onLiveServer(() =>
      store.client.consumers.get(name, { opt_start_seq: position + 1, inactive_threshold: 5 * 60_000 }),
    );
  let consumer = await consumerAfter(after);
  let isWanted = true;
  // One that cannot be deleted now times out.
  const dropConsumer = () => consumer.delete().catch(() => {});

  async function fetchInto(messages: JsMsg[], position: number): Promise<void> {
    const max_messages = Math.min(batch, through - position);
    const fetched = await consumer.fetch({ max_messages, expires: FETCH_MS });
    // The client would wait for as long as the consumer's server is away.
    const timer = setTimeout(() => fetched.stop(new Error('no answer')), SILENT_CONSUMER_MS);
    try {
      for await (const message of fetched) {
        if (message.seq <= through) messages.push(message);
        if (message.seq >= through) break;
        if (message.info.pending === 0 && !(await isMore(message.seq))) break;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  async function fetchAfter(position: number, attempt = 1): Promise<JsMsg[]> {
    const messages: JsMsg[] = [];
    if (position >= through || !isWanted) return messages;
    await fetchInto(messages, position).catch(async (error: unknown) => {
      // A cluster refuses a fetch until our server has heard of the consumer, and loses the consumer with its server.
      if (!isWanted || attempt === EMPTY_FETCHES) throw error;
      void dropConsumer();
      consumer = await consumerAfter(messages.at(-1)?.seq ?? position);
      await sleep(NEW_CONSUMER_MS);
    });
    if (messages.length > 0 || !(await isMore(position))) return messages;
    if (attempt === EMPTY_FETCHES) throw new Unavailable(`NATS holds more of ${name}, but does not send it`);
    return fetchAfter(position, attempt + 1);
  }

  try {
    let messages = await fetchAfter(after);
    for (let last = messages.at(-1); last; last = messages.at(-1)) {
      const { seq, info } = last;
      const next = info.pending > 0 || (await isMore(seq)) ? fetchAfter(seq) : Promise.resolve([]);
      // Its failure is met below, or never if the caller stops first.
      next.catch(() => {});
      yield messages;
      messages = await next;
    }
  } finally {
    isWanted = false;
    await dropConsumer();
  }
}
