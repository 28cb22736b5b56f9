/** JetStream's own snapshots, which keep positions, gaps and times. The client library has no call for them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createInbox, type Msg, type NatsConnection, RequestError } from '@nats-io/transport-node';
import { z } from 'zod';
import { Refused, Unavailable } from '../../../schemas/errors.ts';
import { type Part, Snapshot } from './archive.ts';

const TIMEOUT_MS = 60_000;
/** After the last chunk, NATS unpacks and checks the whole stream. */
const UNPACKING_MS = 3_600_000;
const UNHEARD_ATTEMPTS = 50;
const UNHEARD_PAUSE_MS = 100;

const Failure = z.object({ error: z.object({ description: z.string() }) });
const Upload = z.object({ deliver_subject: z.string() });

function answerOf(message: Msg, stream: string): unknown {
  const answer = message.json();
  const reason = Failure.safeParse(answer).data?.error.description;
  if (reason) throw new Refused(`NATS refused the snapshot of ${stream}: ${reason}`);
  return answer;
}

async function ask(nats: NatsConnection, verb: 'SNAPSHOT' | 'RESTORE', stream: string, request: object) {
  const subject = `$JS.API.STREAM.${verb}.${stream}`;
  return answerOf(await nats.request(subject, JSON.stringify(request), { timeout: TIMEOUT_MS }), stream);
}

export async function* takeSnapshot(nats: NatsConnection, stream: string): AsyncIterable<Part> {
  const inbox = createInbox();
  const chunks = nats.subscribe(inbox);
  // A server that dies sends no last chunk.
  const silence = setTimeout(() => chunks.unsubscribe(), TIMEOUT_MS);
  try {
    const answer = await ask(nats, 'SNAPSHOT', stream, { deliver_subject: inbox, no_consumers: true });
    yield { kind: 'stream', ...Snapshot.parse(answer) };
    for await (const chunk of chunks) {
      if (chunk.data.length === 0) {
        if ((chunk.headers?.code ?? 0) < 300) return;
        throw new Unavailable(`NATS gave up the snapshot of ${stream}: ${chunk.headers?.description}`);
      }
      yield { kind: 'chunk', base64: Buffer.from(chunk.data).toString('base64') };
      // Only now, so that NATS sends no faster than the reader takes.
      chunk.respond();
      silence.refresh();
    }
    throw new Unavailable(`NATS fell silent during the snapshot of ${stream}`);
  } finally {
    clearTimeout(silence);
    chunks.unsubscribe();
  }
}

export interface SnapshotUpload {
  send(chunk: Uint8Array): Promise<void>;
  finish(): Promise<void>;
}

/** In a cluster, our server may not yet have heard of the upload's subject. What nobody received can be sent again. */
async function deliver(nats: NatsConnection, subject: string, chunk: Uint8Array): Promise<Msg> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await nats.request(subject, chunk, { timeout: TIMEOUT_MS });
    } catch (error) {
      if (attempt === UNHEARD_ATTEMPTS || !(error instanceof RequestError && error.isNoResponders()))
        throw error;
      await sleep(UNHEARD_PAUSE_MS);
    }
  }
}

export async function beginUpload(nats: NatsConnection, snapshot: Snapshot): Promise<SnapshotUpload> {
  const stream = snapshot.config.name;
  const { deliver_subject } = Upload.parse(await ask(nats, 'RESTORE', stream, snapshot));
  return {
    async send(chunk) {
      const complaint = (await deliver(nats, deliver_subject, chunk)).string();
      if (complaint) throw new Refused(`NATS refused the snapshot of ${stream}: ${complaint}`);
    },
    async finish() {
      answerOf(await nats.request(deliver_subject, '', { timeout: UNPACKING_MS }), stream);
    },
  };
}
