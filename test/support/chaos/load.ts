import { setTimeout as sleep } from 'node:timers/promises';
import { alert } from '../alerts.ts';
import { SECRET } from '../hub.ts';
import type { Random } from './random.ts';
import { TEAMS, type World } from './world.ts';

const COMMIT = 'c'.repeat(40);
export const SENDERS = 8;
const MOST_THREADS = 30;
const GIVE_UP_MS = 180_000;

/** All that the senders know: what they sent, and which trace each 202 named. */
export interface Sent {
  /** By alert name. Each is owed an outgoing webhook. */
  alerts: Map<string, string>;
  /** When each of those traces was first posted. */
  postedAt: Map<string, number>;
  /** Traces that stop their agent. They alone may become dead letters. */
  harmful: string[];
  issues: string[];
  /** For each pull request, the last build of each job. */
  builds: Map<number, Map<string, number>>;
  incidents: Set<string>;
  /** Copies of one webhook that were given different traces. */
  split: number;
  count: number;
}

export interface Load {
  events: number;
  /** The share of events that are owed a comment or a ticket. */
  threadShare: number;
  /** Holds event number `n` back until its time has come. */
  pace?(n: number): Promise<unknown>;
  /** Ends the load early. */
  signal?: AbortSignal;
}

/** `copies` says how often each webhook is sent: one of them is picked each time. */
export function senders({ hubs, jira, github }: World, copies: number[], random: Random) {
  const sent: Sent = {
    alerts: new Map(),
    postedAt: new Map(),
    harmful: [],
    issues: [],
    builds: new Map(),
    incidents: new Set(),
    split: 0,
    count: 0,
  };

  /** Like Alertmanager, it tries again until it has a 202, and never after. */
  async function deliver(target: string, body: string): Promise<string> {
    for (const deadline = Date.now() + GIVE_UP_MS; Date.now() < deadline; await sleep(100)) {
      const request = {
        method: 'POST',
        headers: { authorization: `Bearer ${SECRET}` },
        body,
        signal: AbortSignal.timeout(3000),
      };
      const answer: any = await fetch(`${random.pick(hubs).url}/hooks/${target}`, request)
        .then(async (response) => ({ status: response.status, ...((await response.json()) as object) }))
        .catch(() => ({ status: 503 }));
      if (answer.status === 202) return answer.trace_id;
      if (answer.status !== 503) throw new Error(`A webhook got ${JSON.stringify(answer)}`);
    }
    throw new Error('No hub has accepted a webhook for three minutes');
  }

  async function post(target: string, body: unknown): Promise<string> {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const traces = await Promise.all(
      Array.from({ length: random.pick(copies) }, () => deliver(target, text)),
    );
    if (new Set(traces).size > 1) sent.split++;
    sent.count++;
    return traces[0];
  }

  async function sendAlert(name: string, labels: object) {
    const postedAt = Date.now();
    const trace = await post('alerts', alert(name, { labels: { team: random.pick(TEAMS), ...labels } }));
    sent.alerts.set(name, trace);
    sent.postedAt.set(trace, postedAt);
  }

  async function sendHarmful(harm: 'crash' | 'block') {
    const labels = { team: random.pick(TEAMS), harm };
    const trace = await post('alerts', alert(`Harmful${sent.harmful.length}`, { labels }));
    sent.harmful.push(trace);
    return trace;
  }

  const threadEvents: ((n: number, pull: number) => Promise<void>)[] = [
    async () => {
      const issue = jira.site.addIssue();
      await post('tickets', jira.site.createdWebhook(issue));
      sent.issues.push(issue.key);
    },
    async (n, pull) => {
      const job = `${random.pick(['shop', ...TEAMS.slice(0, 2)])}/PR-${pull}`;
      await post(
        `ci/junit?job=${job}&build=${n}&commit=${COMMIT}&pr=${pull}`,
        '<testsuite><testcase name="a"><failure/></testcase></testsuite>',
      );
      const jobs = sent.builds.get(pull) ?? new Map<string, number>();
      sent.builds.set(pull, jobs.set(job, Math.max(n, jobs.get(job) ?? 0)));
    },
    async (n, pull) => {
      const name = `Incident${pull}x`;
      await post(
        'alerts',
        alert(name, { labels: { team: 'shop' }, startsAt: new Date(1e12 + n * 1000).toISOString() }),
      );
      sent.incidents.add(name);
    },
  ];

  async function sendLoad({ events, threadShare, pace, signal }: Load): Promise<Sent> {
    const pulls = Array.from(
      { length: Math.min(Math.ceil((events * threadShare) / 9), MOST_THREADS) },
      () => github.repository('acme/shop').openPull({ commits: [COMMIT] }).number,
    );
    let next = 0;
    async function keepSending() {
      for (let n = next++; n < events && !signal?.aborted; n = next++) {
        await pace?.(n);
        if (random.chance(threadShare)) await random.pick(threadEvents)(n, random.pick(pulls));
        else
          await sendAlert(`Alert${n}`, random.chance(0.1) ? { [random.pick(['think', 'read'])]: 'yes' } : {});
      }
    }
    await Promise.all(Array.from({ length: SENDERS }, keepSending));
    return sent;
  }

  return { sent, sendLoad, sendAlert, sendHarmful };
}

export type Senders = ReturnType<typeof senders>;
