import type { Grant } from '../../../schemas/declaration.ts';
import type { Event } from '../../../schemas/events.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { isFromStranger } from '../../policy/limits/strangers.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Toolbox } from './tools/toolbox.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  toolbox: Toolbox;
}

/** Takes from a grant what this event must not have: a stranger could steer a model, and a restricted issue must stay put. */
export async function narrowGrant(parts: Parts, grant: Grant, event: Event): Promise<Grant> {
  const isRestricted = traitsOf(event).restrictedIssue !== undefined;
  if (!isRestricted && !(await isFromStranger(parts, event, parts.setup.project(event.project))))
    return grant;

  const reason = isRestricted
    ? 'the issue has a security level'
    : 'the commit may come from a fork, and no maintainer has said "/signalbox allow <commit>"';
  const withheld = grant.supported.filter((tool) => {
    const contract = parts.toolbox.contractOf(tool);
    return tool === 'model' || contract?.writes || contract?.runsCode;
  });
  return {
    ...grant,
    supported: grant.supported.filter((tool) => !withheld.includes(tool)),
    unsupported: [...grant.unsupported, ...withheld.map((capability) => ({ capability, reason }))],
  };
}
