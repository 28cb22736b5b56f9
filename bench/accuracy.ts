/** What counting answers adds to the index's work on an event, and how quick the figures are: `accuracy.ts [TRACES]`. */
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { FORMAT, type Label } from '../hub/store/format/label.ts';
import { ANSWERS_TABLE, Answers } from '../hub/store/index/answers.ts';
import { Database } from '../hub/store/index/database.ts';
import { load } from './audit-load/load.ts';
import { hubFolder, startHub } from './programs.ts';
import { cpuOf } from './throughput/usage.ts';

const TRACES = Number(process.argv[2] ?? 100_000);
const PROJECTS = 50;
const AGENTS = ['triage', 'review', 'incident'];
const VERDICTS = 5;
/** As many as a busy hub commits together. */
const BATCH = 200;
const ROUNDS = 20;

/** Every report counts and is checked, which is the dearest case. */
function labelOf(number: number): Label {
  const target = AGENTS[number % AGENTS.length] ?? '';
  const time = Date.now();
  return {
    format: FORMAT,
    trace: hash('md5', String(number)),
    id: 'run:main.1',
    time,
    key: '',
    kinds: ['report'],
    project: `project-${number % PROJECTS}`,
    tasks: [{ name: 'run:main', queue: 'runs', step: 1, state: 'done', route: 'main', target, since: time }],
    answer: { verdict: hash('md5', String((number % 7) % VERDICTS)).slice(0, 12), checked: true },
  };
}

function microsecondsToAdd(): number {
  const database = new Database(join(hubFolder({}), 'index.db'), console.error);
  database.execute(ANSWERS_TABLE);
  const answers = new Answers(database);
  const labels = Array.from({ length: TRACES }, (_, number) => labelOf(number));
  const before = process.cpuUsage();
  for (let at = 0; at < TRACES; at += BATCH) {
    database.execute('BEGIN');
    for (const label of labels.slice(at, at + BATCH)) answers.add(label);
    database.execute('COMMIT');
  }
  const { user, system } = process.cpuUsage(before);
  database.close();
  return Math.round((user + system) / TRACES);
}

console.log(
  `${TRACES.toLocaleString('en')} answers, each added to the index in ${microsecondsToAdd()} µs of CPU`,
);

const dir = hubFolder({ defaultRoutes: false, logLevel: 'warn' });
await load(dir, 0, TRACES);
const hub = await startHub(dir);
const PATHS = ['/api/accuracy', '/api/accuracy?project=project-7', '/api/accuracy/cases', '/metrics'];
for (const path of PATHS) {
  const ask = async () => text(await hub.api.request('GET', path, {}));
  await ask();
  const before = cpuOf(hub)['main ms'] ?? 0;
  for (let round = 0; round < ROUNDS; round++) await ask();
  console.log(`${path}: ${Math.round(((cpuOf(hub)['main ms'] ?? 0) - before) / ROUNDS)} ms of the hub's CPU`);
}
await hub.stop();
