import { z } from 'zod';
import type { WorkerPool } from '../../../bus/workers/pool.ts';
import { Machines } from '../../../schemas/api/machines.ts';
import { Name } from '../../../schemas/names.ts';
import type { Check } from '../../../schemas/ports/adapter.ts';
import { VERSION } from '../../../schemas/version.ts';
import { counted } from '../../../text/wording.ts';
import type { WorkerPools } from '../../pipeline/workers.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Ownership } from '../../queue/ownership/ownership.ts';
import { LEAD, projectOf, shareOf } from '../../queue/ownership/shares.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  keyring: Keyring;
  index: Index;
  journal: Journal;
  ownership: Ownership;
  workers: WorkerPools;
}

function checkPool({ name, workers }: WorkerPool): Check {
  const subject = `workers ${name}`;
  const staying = workers.filter(({ leaving }) => !leaving);
  if (staying.length === 0)
    return { subject, ok: false, detail: 'none is running, so no tests can run; start "signalbox worker"' };
  const other = staying.find(({ version }) => version !== VERSION);
  if (other)
    return {
      subject,
      ok: false,
      detail: `${other.host} runs ${other.version}; give it this hub's ${VERSION}`,
    };
  const total = (what: 'busy' | 'slots') => staying.reduce((sum, worker) => sum + worker[what], 0);
  const detail = `${counted(staying.length, 'worker')}, with ${total('busy')} of ${counted(total('slots'), 'slot')} in use`;
  return { subject, ok: true, detail };
}

/** Shows the hubs and workers, and lets a worker join. */
export function machines(parts: Parts): Feature {
  const { ownership, workers } = parts;

  const list = operation({
    method: 'GET',
    path: '/machines',
    summary: 'List the hubs with the projects that they own, and the workers that run sandboxes',
    permission: 'administer',
    input: z.object({}),
    output: Machines,
    run(_, principal) {
      requireWholeHub(principal);
      const pending = parts.index.tasks.backlog().filter(({ first }) => first.state === 'pending');
      return {
        hubs: ownership.members.map(({ shares, ...hub }) => ({
          ...hub,
          leads: shares.includes(LEAD),
          projects: shares.flatMap((share) => (share !== LEAD && projectOf(share)) || []).sort(),
          backlog: pending
            .filter(({ first }) => shares.includes(shareOf(first.project)))
            .reduce((sum, { count }) => sum + count, 0),
        })),
        pools: workers.all.map(({ name }) => name),
        workers: workers.all.flatMap((pool) => pool.workers),
      };
    },
  });

  const key = operation({
    method: 'POST',
    path: '/workers/:pool/key',
    summary: "Give out the key with which a pool's workers sign their messages; that is recorded",
    permission: 'administer',
    input: z.object({ pool: Name }),
    output: z.object({ pool: Name, key: z.string().describe('In hexadecimal') }),
    async run({ pool }, principal) {
      requireWholeHub(principal);
      const { name } = workers.named(pool);
      await recordChange(parts, actionRecord(principal, 'give out the key of the workers', name));
      return { pool, key: workers.keyOf(name).toString('hex') };
    },
  });

  return {
    operations: [list, key],
    checks: async () => workers.all.map(checkPool),
    close: () => workers.close(),
  };
}
