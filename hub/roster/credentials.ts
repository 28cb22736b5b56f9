import { z } from 'zod';
import { NotFound } from '../../schemas/errors.ts';
import { Name } from '../../schemas/names.ts';
import { requireWholeHub } from '../access/whole-hub.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { actionRecord, recordChange } from '../traces/actions.ts';

export function agentCredentials(core: Core): Feature {
  const key = operation({
    method: 'POST',
    path: '/agents/:name/key',
    summary: 'Give out the key with which a remote agent signs its messages; that is recorded',
    permission: 'administer',
    input: z.object({ name: Name }),
    output: z.object({ name: Name, key: z.string().describe('In hexadecimal') }),
    async run({ name }, principal) {
      requireWholeHub(principal);
      if (!core.site.config.agents[name]?.remote)
        throw new NotFound(`the config has no agents.${name} with "remote: true"`);
      await recordChange(core, actionRecord(principal, 'give out the key of agent', name));
      return { name, key: core.agents.keyOf(name).toString('hex') };
    },
  });
  return { operations: [key] };
}
