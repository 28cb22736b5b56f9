import { once } from 'node:events';
import { appendFile, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp, scratchDir } from './scratch.ts';

const [WORKERS, WORK_MS] = [2, 60];
const [DISK_BYTES, MEMORY_BYTES] = [100_000, 1_000_000];

/**
 * One instance of an HTTP service with two workers, which calls its dependency and measures itself. Its disk is a
 * quota on a file, and its memory a limit on what it holds: past that it restarts, and says so as Kubernetes would.
 */
export class SmallService {
  address = '';
  /** The faults to inject. */
  extraMs = 0;
  logBytes = 0;
  leakBytes = 0;

  readonly #log = `${scratchDir({ log: '' })}/log`;
  readonly #served = { 200: { count: 0, sum: 0 }, 500: { count: 0, sum: 0 } };
  readonly #workers = Array.from({ length: WORKERS }, () => Promise.resolve());
  #requests = 0;
  #held: Buffer[] = [];
  #restarts = 0;
  #startingUntil = 0;

  constructor(
    readonly name: string,
    private readonly dependency?: SmallService,
  ) {}

  async start() {
    const server = createServer(async (request, response) => {
      if (request.url === '/metrics')
        return void response.setHeader('content-type', 'text/plain').end(await this.#metrics());
      const began = performance.now();
      const status = await this.#serve().then(
        () => 200,
        () => 500,
      );
      this.#served[status].count++;
      this.#served[status].sum += (performance.now() - began) / 1000;
      response.writeHead(status).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.address = `127.0.0.1:${(server.address() as any).port}`;
    cleanUp(() => server.close().closeAllConnections());
    return this;
  }

  async call() {
    const response = await fetch(`http://${this.address}/`);
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${this.name} failed`);
  }

  async #serve() {
    const worker = this.#requests++ % WORKERS;
    this.#workers[worker] = this.#workers[worker].then(() => sleep(WORK_MS));
    await this.#workers[worker];
    await sleep(this.extraMs);
    await this.dependency?.call();

    if (this.logBytes > 0) {
      if ((await stat(this.#log)).size >= DISK_BYTES) throw new Error('the disk is full');
      await appendFile(this.#log, Buffer.alloc(this.logBytes));
    }
    if (Date.now() < this.#startingUntil) throw new Error('still starting');
    if (this.leakBytes > 0 && this.#held.push(Buffer.alloc(this.leakBytes)) * this.leakBytes > MEMORY_BYTES) {
      this.#held = [];
      this.#restarts++;
      this.#startingUntil = Date.now() + 3000;
    }
  }

  async #metrics() {
    const pod = `pod="${this.name}-0",container="${this.name}"`;
    return `${[
      ...Object.entries(this.#served).flatMap(([status, { count, sum }]) => [
        `http_request_duration_seconds_count{status="${status}"} ${count}`,
        `http_request_duration_seconds_sum{status="${status}"} ${sum}`,
      ]),
      `disk_total_bytes ${DISK_BYTES}`,
      `disk_free_bytes ${Math.max(0, DISK_BYTES - (await stat(this.#log)).size)}`,
      `kube_pod_container_status_restarts_total{${pod}} ${this.#restarts}`,
      `kube_pod_container_status_last_terminated_reason{${pod},reason="OOMKilled"} ${Number(this.#restarts > 0)}`,
    ].join('\n')}\n`;
  }
}
