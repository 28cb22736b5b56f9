import { createHash, createHmac } from 'node:crypto';
import { Index } from '../../hub/store/index/index.ts';
import { TestHistory } from '../../hub/store/test-history/history.ts';
import { packEvent } from '../../hub/store/test-history/lists.ts';
import type { TestResultEvent } from '../../schemas/events.ts';

const keyring = {
  derive: (purpose: string) => createHash('sha256').update(purpose).digest(),
  hash: (...parts: unknown[]) =>
    createHmac('sha256', 'key').update(JSON.stringify(parts)).digest('hex').slice(0, 32),
};

const names = {
  idOf: (_: string, name = '') => name.replace(/^new-/, ''),
  allOf: (_: string, name: string) => [name, name.replace(/^new-/, '')],
};

/** The real history on a real index, in which `new-shop` is `shop` renamed. Only the journal is a map, which spares the tests a NATS server. */
export class HistoryStore {
  readonly index: Index;
  readonly history: TestHistory;
  readonly records = new Map<string, any[]>();
  #sequence = 0;

  constructor(file = ':memory:') {
    this.index = new Index(file);
    this.history = new TestHistory({
      index: this.index,
      keyring,
      names,
      journal: { read: async (trace) => this.records.get(trace) ?? [] },
      readUpload: async ({ body }) => JSON.parse(body),
      isFromStranger: async ({ from_fork }) => from_fork,
    });
  }

  pack(result: TestResultEvent) {
    return packEvent({ index: this.index, keyring, setup: { names } }, result);
  }

  /** Accepts a result as a trace of its own that has been triaged, and gives the event as agents get it. */
  add(result: TestResultEvent, time = Date.now()): TestResultEvent {
    const trace = String(this.#sequence + 1).padStart(32, '0');
    const packed = this.pack({ ...result, trace_id: trace });
    this.records.set(trace, [{ kind: 'event', ...packed }]);
    const task = {
      name: 'run',
      queue: 'runs',
      step: 1,
      state: 'done',
      route: 'r',
      target: 'triage',
      since: time,
    };
    this.#write({ trace, time, id: 'event', opens: { type: 'test_result' }, tasks: [task] }, result.project);
    return packed.event as TestResultEvent;
  }

  /** As a version that stored no outcomes would have: they are only in the upload. */
  addOld(result: TestResultEvent): TestResultEvent {
    const event = this.add(result);
    const webhook = { kind: 'webhook', body: JSON.stringify(result.tests?.outcomes) };
    this.records.set(event.trace_id, [webhook, { kind: 'event', event }]);
    return event;
  }

  erase({ trace_id: trace, project }: TestResultEvent) {
    this.records.delete(trace);
    const erases = { events: [], runs: [], receipts: [] };
    this.#write({ trace, time: Date.now(), id: 'erasure', opens: { type: 'test_result' }, erases }, project);
  }

  expire({ trace_id }: TestResultEvent) {
    this.records.delete(trace_id);
    this.index.forget(this.index.messages.ofTrace(trace_id));
  }

  async readAll() {
    while (await this.history.readSome());
  }

  #write(label: any, project: string | undefined) {
    const position = { stream: 'events' as const, sequence: ++this.#sequence };
    this.index.add(position, String(this.#sequence), {
      format: 1,
      key: '',
      kinds: ['event'],
      project,
      ...label,
    });
  }
}
