/** The simplest event: an alert in, a trivial agent, a webhook out. */
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type Program, startHub, startProgram } from '../programs.ts';
import { startAlertLoad } from './alert-load.ts';
import { type Contestant, medianMs, race, rounded } from './rounds.ts';
import { cpuOf, usageOfHub } from './usage.ts';

const SETTLE_MS = 3000;

const startScript = (name: string, ...args: string[]) =>
  startProgram([...process.execArgv, fileURLToPath(new URL(name, import.meta.url)), ...args]);

export async function measureAlerts(versions: Record<string, string>, count: number, restate?: string) {
  const load = await startAlertLoad();
  const started: (Contestant & { program: Program })[] = [];
  function enter(name: string, program: Program, usage: Contestant['usage'], path?: string) {
    const send = load.senderTo(program.url, path);
    started.push({ name, program, usage, prepare: () => send });
  }

  const forwarder = await startScript('forwarder.ts', load.sinkUrl);
  enter('forwarder', forwarder, () => cpuOf(forwarder));
  for (const [name, main] of Object.entries(versions)) {
    const hub = await startHub(load.folder(), main);
    enter(name, hub, () => usageOfHub(hub));
  }
  if (restate) {
    const service = await startScript('restate.ts', load.sinkUrl, restate);
    enter('restate', service, () => cpuOf(service), '/alerts/take/send');
  }

  await sleep(SETTLE_MS);
  const results = await race(
    started.map((each) => ({ ...each, idle: each.program.megabytes() })),
    count,
  );
  const rows: Record<string, object> = {};
  for (const { contestant, rate, used } of results) {
    rows[contestant.name] = {
      'a second': rate,
      share: rounded(rate / (results[0]?.rate ?? rate)),
      'median ms': await medianMs(contestant, 100, 50),
      'idle MB': Math.round(contestant.idle),
      'ready ms': Math.round(contestant.program.readyMs),
      ...used,
    };
    await contestant.program.stop();
  }
  return rows;
}
