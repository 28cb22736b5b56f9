import { Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { Review, type Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { changesOf } from './changes.ts';
import { Excerpt } from './remarks.ts';

export interface Outcome {
  review: Review;
  excerpt: Excerpt;
  /** Why the change could not be read to its end. */
  refusal?: string;
}

export async function checkChange(event: ReviewCodeEvent, rules: Rules, hub: Hub): Promise<Outcome> {
  const [review, excerpt] = [new Review(rules), new Excerpt()];
  try {
    for await (const changed of changesOf(event, rules, hub)) {
      review.add(changed);
      if (hub.has('model')) excerpt.add(changed.file);
    }
    return { review, excerpt };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { review, excerpt, refusal: error.message };
  }
}
