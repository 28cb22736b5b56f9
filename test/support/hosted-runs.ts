import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { HostedPull } from '../../cli/demo/stand-ins/forge-state.ts';
import { cleanUp } from './scratch.ts';

export interface JobScript {
  name: string;
  result?: 'passed' | 'failed' | 'aborted';
  log?: string;
  /** Each test's failure, or `true` for a pass. Without them the job leaves no report. */
  tests?: Record<string, string | true>;
  mayFail?: boolean;
  /** The pipeline that it starts. */
  child?: HostedRun;
}

export type HostedJob = Required<Pick<JobScript, 'result'>> & JobScript & { id: number; at: Date };

export interface Attempt {
  startedAt: Date;
  finishedAt: Date;
  /** Those that were not run again too. */
  jobs: HostedJob[];
  result: 'passed' | 'failed' | 'aborted';
}

interface RunScript {
  commit: string;
  branch: string;
  /** Without one, a push started it. */
  pull?: HostedPull;
  /** The merge that a pipeline for merged results builds. */
  merge?: string;
  id?: number;
}

export type HostedRun = RunScript & { id: number; number: number; attempts: Attempt[]; reruns: number };

/** The runs of a repository's CI, for either stand-in. */
export class HostedRuns {
  readonly all: HostedRun[] = [];
  /** Each attempt takes a second of it. */
  clock = Math.floor(Date.now() / 1000) * 1000;
  #lastId = 5000;

  run(script: RunScript, ...jobs: JobScript[]): HostedRun {
    const run = { id: ++this.#lastId, number: this.all.length + 1, attempts: [], reruns: 0, ...script };
    this.all.push(run);
    return this.again(run, ...jobs);
  }

  again(run: HostedRun, ...scripts: JobScript[]): HostedRun {
    const [startedAt, finishedAt] = [new Date(this.clock + 1000), new Date(this.clock + 2000)];
    this.clock += 2000;
    const kept = run.attempts.at(-1)?.jobs.filter((job) => !scripts.some(({ name }) => name === job.name));
    const fresh = scripts.map((script): HostedJob => {
      const isRed = Object.values(script.tests ?? {}).some((outcome) => outcome !== true);
      return { id: ++this.#lastId, at: startedAt, result: isRed ? 'failed' : 'passed', ...script };
    });
    const jobs = [...(kept ?? []), ...fresh];
    const has = (wanted: string) => jobs.some(({ result, mayFail }) => result === wanted && !mayFail);
    const result = has('failed') ? 'failed' : has('aborted') ? 'aborted' : 'passed';
    run.attempts.push({ startedAt, finishedAt, jobs, result });
    return run;
  }

  byId(id: string) {
    return this.all.find((run) => run.id === Number(id));
  }

  job(id: string) {
    return this.all.flatMap(everyJobOf).find((job) => job.id === Number(id));
  }
}

export const lastOf = ({ attempts }: HostedRun) => attempts[attempts.length - 1];
export const everyJobOf = ({ attempts }: HostedRun) => [...new Set(attempts.flatMap(({ jobs }) => jobs))];

/** Where a forge's downloads really lie. As Azure's storage does, it refuses a request that brings a credential. */
export async function startStorage() {
  const files = new Map<string, string | Buffer>();
  const requests: IncomingHttpHeaders[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    requests.push(headers);
    const status = headers.authorization || headers['private-token'] ? 401 : files.has(url) ? 200 : 404;
    response.writeHead(status).end(status === 200 ? files.get(url) : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => server.close().closeAllConnections());

  function redirectTo(content: string | Buffer) {
    const path = `/blob/${files.size}?sig=a%2Bb%3D`;
    files.set(path, content);
    const location = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
    return { status: 302, headers: { location } };
  }
  return { requests, redirectTo };
}
