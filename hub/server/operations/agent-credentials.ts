import { z } from 'zod';
import { NotFound } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Setup } from '../../policy/setup.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  journal: Journal;
  agents: Agents;
}

export function agentCredentials(parts: Parts): Feature {
  const key = operation({
    method: 'POST',
    path: '/agents/:name/key',
    summary: 'Give out the key with which a remote agent signs its messages; that is recorded',
    permission: 'administer',
    input: z.object({ name: Name }),
    output: z.object({ name: Name, key: z.string().describe('In hexadecimal') }),
    async run({ name }, principal) {
      requireWholeHub(principal);
      if (!parts.setup.config.agents[name]?.remote)
        throw new NotFound(`the config has no agents.${name} with "remote: true"`);
      await recordChange(parts, actionRecord(principal, 'give out the key of agent', name));
      return { name, key: parts.agents.keyOf(name).toString('hex') };
    },
  });
  return { operations: [key] };
}
