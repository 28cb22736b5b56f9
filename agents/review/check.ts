import { setImmediate } from 'node:timers/promises';
import { Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { Review, type Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { changesOf } from './changes.ts';
import { Linters } from './linters.ts';
import { Excerpt } from './remarks.ts';

export interface Outcome {
  review: Review;
  excerpt: Excerpt;
  /** The names of those whose results were used. */
  linters: string[];
  /** Only a pull request has one. */
  context?: ToolResult<'review_context'>;
  /** Why the change could not be read to its end. */
  refusal?: string;
}

export async function checkChange(event: ReviewCodeEvent, rules: Rules, hub: Hub): Promise<Outcome> {
  const isPullRequest = event.refs.pull_request && event.diff === undefined;
  const context =
    isPullRequest && hub.has('review_context') ? await hub.call('review_context', {}) : undefined;
  const linters = await Linters.of(context?.lint_runs ?? [], event, hub);
  const [review, excerpt] = [new Review(rules), new Excerpt()];
  const outcome = { review, excerpt, context, linters: [...linters.names] };
  review.gaps.push(...linters.gaps);
  if (context?.has_older_uploads) {
    const reason = 'the commit has too many, so its older uploads were not read; send several files in one';
    review.gaps.push({ file: 'SARIF uploads', reason, isUnread: false });
  }
  try {
    for await (const changed of changesOf(event, rules, hub)) {
      const { findings, gaps } = await linters.on(changed.file.path);
      review.add(changed, findings);
      review.gaps.push(...gaps);
      if (hub.has('model')) excerpt.add(changed.file);
      // Parsing a whole page at once would hold up the heartbeats and the other agents' runs.
      await setImmediate(undefined, { signal: hub.signal });
    }
    return outcome;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { ...outcome, refusal: error.message };
  }
}
