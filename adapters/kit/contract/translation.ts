import { z } from 'zod';
import { Address } from '../../../schemas/address.ts';
import { type DraftEvent, Event } from '../../../schemas/events.ts';
import { describeIssues } from '../../../schemas/parse.ts';

const ADDED_BY_THE_HUB = { trace_id: '0'.repeat(32), timestamp: '2000-01-01T00:00:00.000Z' };

const Identity = z.array(z.string()).min(1);
const Command = z.object({ name: z.string(), argument: z.string(), user: z.string(), address: Address });

const SHAPES = {
  ignored: z.object({ ignored: z.string() }),
  command: z.object({ identity: Identity, command: Command }),
  event: z.object({ identity: Identity, event: z.preprocess(asAccepted, Event) }),
};

function asAccepted(event: DraftEvent): object {
  return { ...ADDED_BY_THE_HUB, ...event, timestamp: event?.timestamp ?? ADDED_BY_THE_HUB.timestamp };
}

export const eventOf = (draft: DraftEvent): Event => Event.parse(asAccepted(draft));

/** Why this is no `Translation`, if it is not. A module need not have been type-checked. */
export function faultInTranslation(translation: unknown): string | undefined {
  const [, shape] =
    Object.entries(SHAPES).find(([key]) => translation instanceof Object && key in translation) ?? [];
  if (!shape) return 'it has no event, command or ignored';
  const { error } = shape.safeParse(translation);
  return error && describeIssues(error);
}
