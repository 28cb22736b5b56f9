import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Unavailable } from '../../../schemas/errors.ts';
import type { Label } from '../format/label.ts';
import { type Position, perStream, type Stream } from '../format/streams.ts';
import { Activity } from './activity.ts';
import { ANSWERS_TABLE, Answers } from './answers.ts';
import { Database } from './database.ts';
import { ERASURES_TABLE, Erasures } from './erasures.ts';
import { type IndexedMessage, MESSAGES_TABLE, Messages } from './messages.ts';
import { TASKS_TABLE, Tasks, type TraceTask } from './tasks.ts';
import { TEST_TABLES, TestResults } from './test-results.ts';
import { TRACES_TABLES, Traces } from './traces.ts';

const TABLES = [MESSAGES_TABLE, TRACES_TABLES, TASKS_TABLE, ERASURES_TABLE, TEST_TABLES, ANSWERS_TABLE].join(
  '',
);
/** The index is never migrated: other tables mean that it is rebuilt from the journal. */
const LAYOUT = createHash('sha256').update(TABLES).digest().readInt32BE();
const COMMIT_MS = 500;

interface News {
  task: [TraceTask];
  label: [Label];
  /** What was added since the last commit is undone. Until `recovery`, look-ups fail and there is no other news. */
  failure: [error: unknown];
  recovery: [];
}

/** What this hub knows of the journal, for look-ups. It is derived from labels, so deleting it loses nothing. */
export class Index extends EventEmitter<News> {
  readonly messages: Messages;
  readonly traces: Traces;
  readonly tasks: Tasks;
  readonly erasures: Erasures;
  readonly activity: Activity;
  readonly tests: TestResults;
  readonly answers: Answers;
  readonly #database: Database;
  #commit: NodeJS.Timeout | undefined;

  constructor(file: string) {
    super();
    this.setMaxListeners(0);
    this.#database = new Database(file, (error) => {
      this.#cancelCommit();
      this.erasures.reset();
      this.emit('failure', error);
    });
    this.messages = new Messages(this.#database);
    this.tasks = new Tasks(this.#database);
    this.traces = new Traces(this.#database, this.messages, this.tasks);
    this.activity = new Activity(this.#database);
    this.tests = new TestResults(this.#database);
    this.answers = new Answers(this.#database);
    this.erasures = new Erasures(this.#database);
    this.#inBackground(() => this.resume());
  }

  get whyUnusable(): string | undefined {
    return this.#database.whyUnusable;
  }

  /** All or nothing. If it is nothing, `failure` has been emitted. */
  add(position: Position, digest: string, label: Label | undefined): void {
    this.#inBackground(() => {
      const changed = this.#database.maintain(() => this.#write(position, digest, label));
      if (!label || !changed || this.whyUnusable) return;
      this.emit('label', label);
      for (const task of changed) this.emit('task', task);
    });
  }

  /** Drops messages that are leaving the journal. With its first message, a trace is no longer found. */
  forget(messages: IndexedMessage[]): void {
    if (this.whyUnusable) throw new Unavailable(this.whyUnusable);
    this.#database.maintain(() => {
      this.#begin();
      for (const message of messages) {
        const { trace, stream, sequence } = message;
        const opened = trace === undefined ? undefined : this.traces.get(trace);
        if (opened && stream === 'events' && opened.sequence === sequence) this.#dissolve(opened.trace);
        else if (trace !== undefined && !opened) this.#forgetWork(trace);
        this.traces.forgetRefs(message);
        this.erasures.forget(message);
        this.messages.forget(message);
      }
    });
  }

  /** Gives each stream's last message, after which to go on adding. A damaged file is first replaced by an empty one. */
  resume(): Record<Stream, IndexedMessage | undefined> {
    return this.#database.maintain(() => {
      this.#database.replaceIfDamaged();
      if (this.#database.one<{ user_version: number }>('PRAGMA user_version')?.user_version !== LAYOUT)
        this.clear();
      return perStream((stream) => this.messages.last(stream));
    });
  }

  /** Call when it has caught up with the journal. After a failure, look-ups then work again. */
  confirm(): void {
    this.#flush();
    if (!this.whyUnusable) return;
    this.#database.whyUnusable = undefined;
    this.#inBackground(() => this.emit('recovery'));
  }

  clear(): void {
    this.#database.maintain(() => {
      this.#flush();
      const tables = this.#database.all<{ name: string }>(
        "SELECT name FROM sqlite_master WHERE type = 'table'",
      );
      const drops = tables.map(({ name }) => `DROP TABLE "${name}";`).join('');
      this.#database.execute(`BEGIN; ${drops} ${TABLES} PRAGMA user_version = ${LAYOUT}; COMMIT`);
      this.erasures.reset();
    });
  }

  close(): void {
    this.#inBackground(() => this.#flush());
    this.#database.close();
  }

  /** Returns the tasks that changed, if the message counts. */
  #write(position: Position, digest: string, label: Label | undefined): TraceTask[] | undefined {
    this.#begin();
    const isErased = label !== undefined && this.erasures.forbids(label);
    if (!this.messages.add(position, digest, label, isErased) || !label) return undefined;
    const ended = label.erases ? this.#erase(position.sequence, label) : [];
    this.traces.add(position.sequence, label);
    this.tests.note(label);
    this.answers.add(label);
    return [...ended, ...(label.tasks ?? []).flatMap((task) => this.tasks.add(label, task) ?? [])];
  }

  /** For work that has no caller to tell. A listener that threw has missed news, which `recovery` makes up for. */
  #inBackground(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!this.whyUnusable) this.#database.fail(error);
    }
  }

  /** The first tombstone takes the place of the trace's event, as it would in a rebuilt index. Returns the tasks that it ends. */
  #erase(sequence: number, tombstone: Label): TraceTask[] {
    const { trace } = tombstone;
    const isFirst = !this.erasures.has(trace);
    this.erasures.add(sequence, tombstone);
    if (!isFirst) return [];

    const tasks = this.tasks.ofTrace(trace);
    this.messages.markErased(trace);
    this.#unlist(trace);
    return tasks
      .filter(({ state }) => state === 'pending' || state === 'waiting')
      .map((task) => ({ ...task, step: task.step + 1, state: 'skipped' }));
  }

  #dissolve(trace: string): void {
    this.#unlist(trace);
    this.messages.discount(trace);
  }

  #unlist(trace: string): void {
    for (const message of this.messages.ofTrace(trace)) this.traces.forgetRefs(message);
    this.traces.forget(trace);
    this.tests.forget(trace);
    this.#forgetWork(trace);
  }

  #forgetWork(trace: string): void {
    this.tasks.forget(trace);
    this.answers.forget(trace);
  }

  /** One transaction serves many messages. After a crash, those that it held are followed again. */
  #begin(): void {
    if (this.#commit) return;
    this.#database.execute('BEGIN');
    this.#commit = setTimeout(() => this.#inBackground(() => this.#flush()), COMMIT_MS);
  }

  #flush(): void {
    if (!this.#commit) return;
    this.#cancelCommit();
    this.#database.maintain(() => {
      this.traces.settleOutcomes();
      this.#database.execute('COMMIT');
    });
  }

  #cancelCommit(): void {
    clearTimeout(this.#commit);
    this.#commit = undefined;
  }
}
