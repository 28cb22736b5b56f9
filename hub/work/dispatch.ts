import { CommandWorker } from '../commands/worker.ts';
import type { Core, Feature } from '../core.ts';
import { Gate } from '../limits/gate.ts';
import { Quotas } from '../limits/quotas.ts';
import { Courier } from '../replies/courier.ts';
import { hubTools } from '../runs/hub-tools.ts';
import { Runner } from '../runs/runner.ts';
import { Scheduler } from './scheduler.ts';
import { Slots } from './slots.ts';

/** For each project that this hub owns, events become reports, and reports become replies. */
export function dispatch(core: Core): Feature {
  const { agents, pauses, toolbox, index, journal, log } = core;
  toolbox.add(hubTools(core));
  const slots = new Slots();
  agents.on('arrival', slots.wake);
  pauses.on('change', slots.wake);
  const refresh = () => core.site.names.refresh().then(() => pauses.refresh());

  return {
    start: (stopping) =>
      void core.chores.repeat({ name: 'read pauses', everyMs: 1000, run: refresh }, stopping),
    async own(project, term) {
      const quotas = new Quotas(core);
      const workers = {
        runs: new Runner(core, new Gate(core, quotas), term),
        replies: new Courier(core, quotas, term),
        commands: new CommandWorker(core),
      };
      await refresh();
      await new Scheduler({ index, journal, slots, log }, project, workers, term).run();
    },
  };
}
