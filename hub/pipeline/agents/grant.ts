import type { Declaration, Grant } from '../../../schemas/declaration.ts';
import { PROTOCOL } from '../../../schemas/version.ts';

const LIMITS = { concurrency: 32, timeout_ms: 5 * 60_000, calls_per_run: 500 };

export interface Offer {
  /** Why this hub cannot provide a tool, if it cannot. */
  whyMissing(tool: string): string | undefined;
  /** The agent's `grant` in the config. */
  allowed: string[] | undefined;
}

export function grantFor({ protocol, needs, constraints }: Declaration, offer: Offer): Grant {
  const supported: string[] = [];
  const unsupported: Grant['unsupported'] = [];
  for (const capability of needs) {
    const isAllowed = offer.allowed?.includes(capability) ?? true;
    const reason = isAllowed ? offer.whyMissing(capability) : "the agent's grant in the config leaves it out";
    if (reason) unsupported.push({ capability, reason });
    else supported.push(capability);
  }

  const lacking = unsupported.find(({ capability }) => constraints.requires?.includes(capability));
  let refusal = lacking && `it requires ${lacking.capability}, but ${lacking.reason}`;
  if (protocol !== PROTOCOL) refusal = `it speaks protocol ${protocol}, and this hub speaks ${PROTOCOL}`;

  const { concurrency = LIMITS.concurrency, timeout_ms = LIMITS.timeout_ms } = constraints;
  return {
    ...(refusal && { refusal }),
    supported,
    unsupported,
    limits: { ...LIMITS, concurrency, timeout_ms },
  };
}
