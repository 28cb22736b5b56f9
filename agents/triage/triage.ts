import type { TestResultEvent } from '../../schemas/events.ts';
import type { Report } from '../../schemas/report.ts';
import type { Hub } from '../kit/agent.ts';
import { isOpen } from './cause.ts';
import { readContext } from './context.ts';
import { findCauses } from './judge.ts';
import { findLeads, NO_LEADS } from './leads.ts';
import { askModel } from './opinion.ts';
import { reportOn } from './report.ts';

export async function triage(event: TestResultEvent, hub: Hub): Promise<Report> {
  const context = await readContext(event, hub);
  const judged = await findCauses(context, hub);
  const [cause] = judged.causes;
  if (!isOpen(cause) || judged.isRepeat)
    return reportOn({ ...judged, context, leads: NO_LEADS, opinion: undefined });

  const leads = await findLeads(cause, context.change, hub);
  return reportOn({ ...judged, context, leads, opinion: await askModel(cause, leads, hub) });
}
