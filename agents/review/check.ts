import { Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Finding } from '../../schemas/report.ts';
import { hasUnread } from '../../text/decode.ts';
import { isConfiguration, isSource } from '../analysis/file-kinds.ts';
import type { Hub } from '../kit/agent.ts';
import { type ChangedFile, pagesOf } from './diff.ts';
import { mistakesIn } from './mistakes.ts';
import { Excerpt } from './remarks.ts';
import { secretFile, secretsIn } from './secrets.ts';
import { Tally } from './tally.ts';
import type { TeamRule } from './team-rule.ts';
import { textAfter } from './team-rules.ts';

/** Each costs a call to the hub, of which a run has only so many. */
const MOST_FILES_READ = 100;

export interface Outcome {
  tally: Tally;
  excerpt: Excerpt;
  files: number;

  /** Paths, each with the reason. */
  skipped: [path: string, reason: string][];
  /** Why the change could not be read to its end. */
  refusal?: string;
}

const SCRIPT = /\.(?:ps[dm]?1|bat|cmd)$/i;

function whyUnreadable({ path, added, patch }: ChangedFile): string | undefined {
  if (added.some(({ text }) => hasUnread(text))) return 'in places not UTF-8, nor what `repo.encoding` names';
  const shouldBeText = isSource(path) || isConfiguration(path) || SCRIPT.test(path);
  return patch.isBinary && shouldBeText ? 'could not be compared as text' : undefined;
}

export async function checkChange(event: ReviewCodeEvent, rules: TeamRule[], hub: Hub): Promise<Outcome> {
  const outcome: Outcome = { tally: new Tally(), excerpt: new Excerpt(), files: 0, skipped: [] };
  let filesRead = 0;

  async function breachesIn(file: ChangedFile): Promise<Finding[]> {
    const applicable = rules.filter((rule) => rule.appliesTo(file.path));
    if (applicable.length === 0 || file.added.length === 0) return [];
    const text = file.isNew || filesRead++ < MOST_FILES_READ ? await textAfter(file, hub) : undefined;
    if (text !== undefined) return applicable.flatMap((rule) => [...rule.check(file, text)]);
    outcome.skipped.push([file.path, 'not checked against the team’s rules']);
    return [];
  }

  try {
    for await (const { files, omitted } of pagesOf(event, hub)) {
      // What the project hides from agents is neither counted nor named.
      const unread = omitted.filter(({ reason }) => reason !== 'denied');
      outcome.files += files.length + unread.length;
      for (const { path, reason } of unread) {
        if (reason === 'secret') outcome.tally.add([secretFile(path)]);
        else outcome.skipped.push([path, 'too large']);
      }
      for (const file of files) {
        const unreadable = whyUnreadable(file);
        if (unreadable) outcome.skipped.push([file.path, unreadable]);
        if (hub.has('model')) outcome.excerpt.add(file);
        for (const findings of [secretsIn(file), mistakesIn(file), await breachesIn(file)])
          outcome.tally.add(findings);
      }
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    outcome.refusal = error.message;
  }
  return outcome;
}
