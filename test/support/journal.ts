import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { headers } from '@nats-io/transport-node';
import { connectToNats } from '../../bus/connect.ts';
import { loadSetup } from '../../cli/setup.ts';
import { auditParts } from '../../hub/audit/parts.ts';
import { verifyJournal } from '../../hub/audit/verify/verify.ts';
import { createLog } from '../../hub/basics/log.ts';
import { openParts } from '../../hub/open.ts';
import { nextStep } from '../../hub/queue/steps.ts';
import { Index } from '../../hub/store/index/index.ts';
import { now } from '../../schemas/records.ts';
import { startNats } from './nats.ts';
import { cleanUp, scratchDir } from './scratch.ts';

export const act = (action: string, target?: string) =>
  ({ kind: 'action', time: now(), user: 'ada', action, target }) as const;

/** A real NATS server, and the journal on it with nothing running: a test takes each step itself. */
export async function testStore(settings = {}) {
  const server = await startNats();
  const dir = scratchDir({
    'signalbox.yaml': JSON.stringify({ nats: { url: server.url }, ...settings }),
    'data/.keep': '',
  });

  /** As one more hub would, with an index built afresh. */
  async function open() {
    const nats = await connectToNats({ url: [server.url] }, 'test');
    const index = new Index(join(dir, `data/${randomUUID()}.db`));
    const setup = await loadSetup(join(dir, 'signalbox.yaml'));
    const parts = await openParts({ setup, nats, index, log: createLog('silent'), agents: [] });
    cleanUp(async () => {
      parts.agents.close();
      parts.journal.close();
      await nats.close();
      index.close();
    });
    return withSteps(parts);
  }
  return { server, dir, open };
}

export type TestJournal = ReturnType<typeof withSteps>;

function withSteps(parts: Awaited<ReturnType<typeof openParts>>) {
  const { journal, index, keyring, store } = parts;
  const auditing = auditParts(parts);
  const self = {
    ...parts,
    ...auditing,

    /** An event whose run is pending. */
    async begin(name: string, text = name) {
      const trace = keyring.hash(name);
      const task = {
        name: 'run:main',
        queue: 'runs',
        step: 0,
        state: 'pending',
        route: 'main',
        target: 'mine',
        since: Date.now(),
      } as const;
      await journal.appendAndIndex({
        stream: 'events',
        trace,
        id: 'event',
        opens: { type: 'deployment' },
        refs: [`c${name}`],
        tasks: [task],
        records: [act('event', text)],
      });
      return trace;
    },

    /** Its report, and then its receipt. */
    async finish(trace: string) {
      const [run] = index.tasks.ofTrace(trace);
      const step = nextStep(run, { state: 'done' }, [act('report')]);
      step.tasks.push({ ...step.tasks[0], name: 'reply:main', queue: 'replies', step: 0, state: 'pending' });
      await journal.appendAndIndex(step);
      await journal.appendAndIndex(
        nextStep(
          index.tasks.inState('pending').find((task) => task.trace === trace) as any,
          { state: 'done' },
          [act('receipt')],
        ),
      );
      return trace;
    },

    /** A whole trace, with one message in each stream and a seal of its own. */
    async write(name: string, text?: string) {
      const trace = await self.finish(await self.begin(name, text));
      await auditing.sealer.sealEverything();
      await auditing.copy.update();
      return trace;
    },

    erase: (trace: string) => auditing.eraser.erase(index.traces.get(trace) as any, act('erase')),

    async verify(seal?: string) {
      for await (const line of verifyJournal(parts, auditing, seal)) if ('result' in line) return line.result;
      throw new Error('there was no result');
    },

    remove: (stream: string, seq: number) =>
      store.manager.streams.deleteMessage(`SIGNALBOX_${stream.toUpperCase()}`, seq),

    /** What an administrator of NATS can do: delete a stream, and write it again as they please. */
    async rewrite(
      stream: string,
      change: (messages: { subject: string; data: Buffer; header: any }[]) => unknown,
    ) {
      const { manager, client } = store;
      const { config, state } = await manager.streams.info(
        stream.startsWith('OBJ') ? stream : `SIGNALBOX_${stream.toUpperCase()}`,
      );
      const messages: Parameters<typeof change>[0] = [];
      for (let seq = 1; seq <= state.last_seq; seq++) {
        const {
          subject,
          data,
          header = headers(),
        } = (await manager.streams.getMessage(config.name, { seq })) as any;
        for (const name of header.keys()) if (name.startsWith('Nats-')) header.delete(name);
        messages.push({ subject, data: Buffer.from(data), header });
      }
      change(messages);
      await manager.streams.delete(config.name);
      await manager.streams.add(config);
      for (const { subject, data, header } of messages)
        await client.publish(subject, data, { headers: header });
    },
  };
  return self;
}
