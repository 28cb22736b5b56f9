import type { Evidence } from '../../schemas/report.ts';
import type { Suspect } from '../analysis/suspects/index.ts';
import type { Hub } from '../kit/agent.ts';
import { findHunk, findSuspects, type Hunk } from './blame.ts';
import type { Cause } from './cause.ts';
import type { Change } from './change.ts';
import { readSource } from './source.ts';

/** What the repository says about a cause. */
export interface Leads {
  source?: Evidence;
  suspects: Suspect[];
  hunk: Hunk;
}

export const NO_LEADS: Leads = { suspects: [], hunk: {} };

export async function findLeads(cause: Cause, change: Change, hub: Hub): Promise<Leads> {
  const [source, suspects] = await Promise.all([readSource(cause, hub), findSuspects(cause, change, hub)]);
  const [first] = suspects;
  const hunk = first && cause.verdict === 'new' ? await findHunk(first, cause, change, hub) : {};
  return { source, suspects, hunk };
}
