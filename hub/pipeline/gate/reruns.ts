import { z } from 'zod';
import { Refused } from '../../../schemas/errors.ts';
import type { ToolScope } from '../../../schemas/ports/tools.ts';
import { tools } from '../../../schemas/tools/index.ts';
import { HOUR } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Toolbox } from '../runs/tools/toolbox.ts';

interface Parts {
  setup: Pick<Setup, 'names'>;
  keyring: Pick<Keyring, 'hash'>;
  state: State;
  toolbox: Pick<Toolbox, 'call'>;
}

const DAY = 24 * HOUR;
/** Longer than any re-run waits for a machine. */
const KEPT_MS = 3 * DAY;

const Reruns = z.array(z.object({ build: z.string(), trace: z.string(), time: z.number() }));

/** Answers `rerun_once`. A re-run is booked before it is asked for, so a crash can repeat the request but not overspend. */
export async function rerunOnce({ setup, keyring, state, toolbox }: Parts, scope: ToolScope) {
  const { project, event } = scope;
  const { build, commit } = event.refs;
  const budget = project?.gate?.rerunsPerDay;
  if (!budget || !build || !commit || (build.attempt ?? 1) > 1) return { started: false };

  const table = state.table('reruns', Reruns);
  const name = keyring.hash('reruns', setup.names.idOf('projects', project.name));
  const own = { build: keyring.hash(build.job, commit), trace: event.trace_id, time: Date.now() };
  let isRetry = false;
  const booked = await table.update(name, (all = []) => {
    // An earlier try of this run may have started the build, and lost the answer.
    isRetry = all.some(({ trace }) => trace === own.trace);
    const within = (ms: number) => all.filter(({ time }) => time > own.time - ms);
    const isOpen = within(DAY).length < budget && !all.some((each) => each.build === own.build);
    return [...within(KEPT_MS), ...(isOpen ? [own] : [])];
  });
  if (!booked.some(({ trace }) => trace === own.trace)) return { started: false };

  const release = () => table.update(name, (all = []) => all.filter(({ trace }) => trace !== own.trace));
  try {
    const { started } = tools.rerun_build.output.parse(await toolbox.call('rerun_build', {}, scope));
    if (!started && !isRetry) await release();
    return { started: started || isRetry };
  } catch (error) {
    if (error instanceof Refused && !isRetry) await release();
    throw error;
  }
}
