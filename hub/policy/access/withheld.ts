import { EDITOR } from '../../../schemas/editor.ts';
import type { Event } from '../../../schemas/events.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { may, type Principal } from './principal.ts';

/** What stands for the title of an event that the project's people could not read where it came from. */
function neutralTitle(event: Event, { name }: Principal): string | undefined {
  const { restrictedIssue } = traitsOf(event);
  if (restrictedIssue) return `${restrictedIssue} (restricted)`;
  const { component, user } = event.source;
  return component === EDITOR && user !== name ? `An editor request from ${user}` : undefined;
}

/** Whether the event's words, and all that was said about it, count as a payload for this person. */
export const isWithheldFrom = (principal: Principal, event: Event): boolean =>
  !may(principal, 'audit') && neutralTitle(event, principal) !== undefined;

/** A record whose one-line description this person may read. */
export function describableTo(principal: Principal, record: TraceRecord): TraceRecord {
  if (may(principal, 'audit')) return record;
  if (record.kind === 'event') {
    const { event } = record;
    return { ...record, event: { ...event, title: neutralTitle(event, principal) ?? event.title } };
  }
  // A comment's webhook does not say whether its issue is restricted.
  const isInIssue = record.kind === 'action' && record.address?.kind === 'issue';
  return isInIssue ? { ...record, target: undefined } : record;
}
