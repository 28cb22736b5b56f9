import type { Logger } from 'pino';
import type { Chores } from '../basics/chores.ts';
import { Quotas } from '../policy/limits/quotas.ts';
import type { Spending } from '../policy/limits/spending.ts';
import type { Pauses } from '../policy/pauses.ts';
import type { Setup } from '../policy/setup.ts';
import type { Background } from '../queue/background.ts';
import { Scheduler } from '../queue/scheduler.ts';
import { Slots } from '../queue/slots.ts';
import type { Index } from '../store/index/index.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { Keyring } from '../store/keys/keyring.ts';
import type { State } from '../store/state/state.ts';
import type { Agents } from './agents/agents.ts';
import { Answers } from './commands/answers.ts';
import { CommandWorker } from './commands/worker.ts';
import { Courier } from './replies/courier.ts';
import { Gate } from './runs/gate.ts';
import { Runner } from './runs/runner.ts';
import { hubTools } from './runs/tools/hub-tools.ts';
import { proofTools } from './runs/tools/proof-tools.ts';
import { reviewTools } from './runs/tools/review-tools.ts';
import type { Toolbox } from './runs/tools/toolbox.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
  pauses: Pauses;
  spending: Spending;
}

/** For each project that this hub owns, events become reports, and reports become replies. */
export function dispatch(parts: Parts): Background {
  const { agents, pauses, toolbox, index, journal, log } = parts;
  toolbox.add(hubTools(parts));
  toolbox.add(proofTools(parts));
  toolbox.add(reviewTools(parts));
  const slots = new Slots();
  agents.on('arrival', slots.wake);
  pauses.on('change', slots.wake);
  const refresh = () => parts.setup.names.refresh().then(() => pauses.refresh());

  return {
    start: (stopping) =>
      void parts.chores.repeat({ name: 'read pauses', everyMs: 1000, run: refresh }, stopping),
    async own(project, term) {
      const quotas = new Quotas(parts);
      const workers = {
        runs: new Runner(parts, new Gate(parts, quotas), term),
        replies: new Courier(parts, quotas, term),
        commands: new CommandWorker(parts, new Answers(parts, quotas, term)),
      };
      await refresh();
      await new Scheduler({ index, journal, slots, log }, project, workers, term).run();
    },
  };
}
