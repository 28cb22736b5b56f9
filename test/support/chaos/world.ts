import { randomUUID } from 'node:crypto';
import { startGitHub } from '../../../cli/demo/stand-ins/github.ts';
import { startGitServer } from '../git-server.ts';
import { startSink } from '../http.ts';
import { kitAgent, SECRET, TestHub } from '../hub.ts';
import { testJira } from '../jira.ts';
import { startModel } from '../model.ts';
import { cleanUp, scratchDir } from '../scratch.ts';

const TOKEN = 'stand-in-token';
const TYPES = ['incident_analysis', 'test_result', 'issue_created'];

/** Projects whose alerts go to the outgoing webhook. Each has its own clone of the repository that they share with `shop`. */
export const TEAMS = ['team1', 'team2', 'team3', 'team4', 'team5'];

/**
 * An alert's labels say what it does. To `think`, it asks the model twice, the second time about its first answer.
 * The model can thus tell that the first was recorded.
 */
const AGENT = `(await import('node:fs')).writeFileSync('agent.pid', String(process.pid));\n${kitAgent(
  `const ask = async (text) => (await hub.call('model', { messages: [{ role: 'user', content: text }] })).text;
   if (event.labels?.think) await ask('second ' + event.trace_id + ' ' + (await ask('first ' + event.trace_id)));
   if (event.labels?.read) await hub.call('read_file', { path: 'a.txt' });
   if (event.labels?.harm === 'crash') process.exit(1);
   if (event.labels?.harm === 'block') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000);
   return { title: event.refs.build ? 'Build ' + event.refs.build.number + ' failed' : event.title };`,
  { handles: TYPES, needs: ['model', 'read_file'] },
)}`;

/** Hubs that share `settings`, each with a replica of one agent, and the services that they answer in. */
export async function startWorld(hubCount: number, settings: any = {}, prepare = (_hub: TestHub) => {}) {
  /** When each trace's outgoing webhook was first taken. */
  const deliveredAt = new Map<string, number>();
  const [sink, git, jira, github, model] = await Promise.all([
    startSink(
      ({ json }) => void deliveredAt.set(json.trace_id, deliveredAt.get(json.trace_id) ?? Date.now()),
    ),
    startGitServer(TEAMS, { 'a.txt': 'Hello' }),
    testJira({ searchLagMs: 1000 }),
    startGitHub({ token: TOKEN, repositories: { 'acme/shop': {} } }),
    startModel('openai', () => randomUUID()),
  ]);
  cleanUp(github.close);

  const route = { agent: 'mine', limits: false };
  const team = (name: string) => ({
    repo: { url: `${git.url}/${name}`, forge: 'code', name: 'acme/shop' },
    jenkinsJobs: `${name}/**`,
    alertLabels: { team: name },
  });
  const config = {
    logLevel: 'warn',
    connections: {
      alerts: { type: 'prometheus', webhookSecret: SECRET },
      ci: { type: 'jenkins', webhookSecret: SECRET },
      tickets: { ...jira.connection, webhookSecret: SECRET },
      code: { type: 'github', url: github.url, token: TOKEN },
      out: { type: 'webhook', url: sink.url, timeout: '2s' },
      llm: model.connection,
    },
    projects: {
      shop: {
        repo: { url: './unused', forge: 'code', name: 'acme/shop' },
        jenkinsJobs: 'shop/**',
        jiraProject: 'SHOP',
        alertLabels: { team: 'shop' },
        incidentsTo: 'tickets',
      },
      ...Object.fromEntries(TEAMS.map((name) => [name, team(name)])),
    },
    agents: { mine: { module: './mine.mjs' } },
    defaultRoutes: false,
    routes: [
      { ...route, id: 'threads', on: TYPES, when: { project: 'shop' } },
      { ...route, id: 'builds', on: 'test_result', when: { project: '!shop' } },
      { ...route, id: 'webhooks', on: 'incident_analysis', when: { project: '!shop' }, reply: 'out' },
    ],
    // Nothing may be rescued by asking the sender again.
    catchUp: { window: '0s' },
    ...settings,
    keys: { dir: scratchDir(), ...settings.keys },
  };
  const hubs: TestHub[] = [];
  async function addHub() {
    const hub = new TestHub(config, { 'mine.mjs': AGENT });
    prepare(hub);
    hubs.push(await hub.start());
  }
  await Promise.all(Array.from({ length: hubCount }, addHub));
  return { hubs, addHub, sink, git, jira, github, model, deliveredAt };
}

export type World = Awaited<ReturnType<typeof startWorld>>;
