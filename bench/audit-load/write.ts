/** Writes traces through the real journal: `write.ts DIR FROM TO answered|pending`. */
import { join } from 'node:path';
import { nanos } from '@nats-io/transport-node';
import type { Task } from '../../hub/store/format/label.ts';
import { STREAMS, streamName } from '../../hub/store/format/streams.ts';
import { refsOf } from '../../hub/store/index/refs.ts';
import { answerFactsOf } from '../../hub/store/journal/grades.ts';
import type { Entry } from '../../hub/store/journal/journal.ts';
import type { Event } from '../../schemas/events.ts';
import { now } from '../../schemas/records.ts';
import { Report } from '../../schemas/report.ts';
import { openStoreOf } from './open.ts';

const AT_ONCE = 100;
const PROJECTS = 50;
const DESCRIPTION = 'The 95th percentile is above its target. '.repeat(10);
const GRANT = {
  supported: [],
  unsupported: [],
  limits: { concurrency: 32, timeout_ms: 300_000, calls_per_run: 500 },
};
const REPORT = Report.parse({ title: 'Latency rose after the last deployment' });

const [dir = '', from, to, state] = process.argv.slice(2);
const { journal, keyring, store, nats } = await openStoreOf(dir, join(dir, 'writer/index.db'));
// The other process follows the journal, on the other core.
journal.close();
// Each request to NATS makes an error in advance, in case it times out.
Error.stackTraceLimit = 0;
// NATS holds the ids of the last two minutes' writes in memory, and no hub writes as fast as this does.
for (const stream of STREAMS)
  await store.manager.streams.update(streamName(stream), { duplicate_window: nanos(1000) });

/** An alert as a hub writes it: six records in three messages once it is answered. */
function writeTrace(number: number): Promise<unknown>[] {
  const [trace, project, time] = [keyring.hash(number), `project-${number % PROJECTS}`, now()];
  const labels = { alertname: `Alert${number % 500}`, service: `service-${number % 200}` };
  const alerts = [{ status: 'firing' as const, labels, annotations: { description: DESCRIPTION } }];
  const event: Event = {
    type: 'incident_analysis',
    trace_id: trace,
    title: `${labels.alertname} firing`,
    timestamp: time,
    source: { component: 'alertmanager', connection: 'alerts' },
    project,
    refs: { service: labels.service },
    from_fork: false,
    status: 'firing',
    labels,
    alerts,
  };
  const since = Date.now();
  const run: Task = {
    name: 'run:main',
    queue: 'runs',
    step: 0,
    state: 'pending',
    route: 'main',
    target: 'mine',
    since,
  };
  const reply: Task = { ...run, name: 'reply:main:out', queue: 'replies', target: 'out' };
  const ran = { time, route: 'main', agent: 'mine', version: '1' };
  const destination = { connection: 'out', address: { kind: 'topic', key: 'alert' } } as const;

  const entries: Entry[] = [
    {
      stream: 'events',
      trace,
      project,
      id: 'event',
      opens: { type: event.type, connection: 'alerts', status: 'firing' },
      refs: refsOf(keyring, event),
      tasks: [run],
      records: [
        {
          kind: 'webhook',
          time,
          connection: 'alerts',
          headers: {},
          query: {},
          body: JSON.stringify({ alerts }),
          encoding: 'utf8',
        },
        { kind: 'event', time, event },
        { kind: 'routing', time, routes: [{ id: 'main', agent: 'mine', reply: ['out'], unlimited: true }] },
      ],
    },
    {
      stream: 'runs',
      trace,
      project,
      id: `${run.name}.1`,
      tasks: [{ ...run, step: 1, state: 'done' }, reply],
      answer: answerFactsOf(keyring, event, REPORT),
      records: [
        { kind: 'dispatch', ...ran, attempt: 1, grant: GRANT },
        { kind: 'report', ...ran, report: REPORT, calls: [], destinations: [destination] },
      ],
    },
    {
      stream: 'receipts',
      trace,
      project,
      id: `${reply.name}.1`,
      tasks: [{ ...reply, step: 1, state: 'done' }],
      records: [{ kind: 'delivery', time, task: reply.name, ...destination, action: 'sent' }],
    },
  ];
  return entries.slice(0, state === 'pending' ? 1 : undefined).map((entry) => journal.append(entry));
}

let next = Number(from);
async function keepWriting(): Promise<void> {
  while (next < Number(to)) {
    const numbers = Array.from({ length: Math.min(AT_ONCE, Number(to) - next) }, () => next++);
    await Promise.all(numbers.flatMap(writeTrace));
  }
}
await Promise.all([keepWriting(), keepWriting()]);
await nats.close();
