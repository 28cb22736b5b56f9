import { type Event, statusOf } from '../../../schemas/events.ts';

/** Whether an event ends its topic's trouble: the alert has resolved, or the build has passed. */
export const isOver = (event: Event): boolean => ['resolved', 'passed'].includes(statusOf(event) ?? '');
