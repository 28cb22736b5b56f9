import { CommandWorker } from '../commands/worker.ts';
import type { Core, Feature } from '../core.ts';
import { Gate } from '../limits/gate.ts';
import { Quotas } from '../limits/quotas.ts';
import { Courier } from '../replies/courier.ts';
import { hubTools } from '../runs/hub-tools.ts';
import { Runner } from '../runs/runner.ts';
import { Scheduler } from './scheduler.ts';

/** The leader's main duty: events become reports, and reports become replies. */
export function dispatch(core: Core): Feature {
  const { agents, pauses, toolbox } = core;
  toolbox.add(hubTools(core));
  return {
    async duty(term) {
      const quotas = new Quotas(core);
      const workers = [
        new Runner(core, new Gate(core, quotas), term),
        new Courier(core, quotas, term),
        new CommandWorker(core),
      ];
      const schedulers = workers.map((worker) => new Scheduler(core, worker, term));
      const wake = () => {
        for (const scheduler of schedulers) scheduler.wake();
      };

      const refresh = () => core.site.names.refresh().then(() => pauses.refresh());
      await refresh();
      agents.on('arrival', wake);
      pauses.on('change', wake);
      await Promise.all([
        ...schedulers.map((scheduler) => scheduler.run()),
        core.chores.repeat({ name: 'read pauses', everyMs: 1000, run: refresh }, term.ending),
      ]);
      agents.off('arrival', wake);
      pauses.off('change', wake);
    },
  };
}
