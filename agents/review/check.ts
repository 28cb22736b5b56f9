import { Refused } from '../../schemas/errors.ts';
import type { ReviewCodeEvent } from '../../schemas/events.ts';
import { isConfiguration, isSource } from '../analysis/file-kinds.ts';
import { checkFile, type FileResult, type Rules } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { type ChangedFile, pagesOf } from './diff.ts';
import { Excerpt } from './remarks.ts';
import { Tally } from './tally.ts';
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

const isMistakenForBinary = ({ path, patch }: ChangedFile): boolean =>
  patch.isBinary === true && (isSource(path) || isConfiguration(path) || SCRIPT.test(path));

export async function checkChange(event: ReviewCodeEvent, rules: Rules, hub: Hub): Promise<Outcome> {
  const outcome: Outcome = { tally: new Tally(), excerpt: new Excerpt(), files: 0, skipped: [] };
  let filesRead = 0;

  async function check(file: ChangedFile): Promise<FileResult> {
    const { path, added, isNew } = file;
    const isReadable =
      added.length > 0 &&
      (isNew || (rules.team.some((rule) => rule.appliesTo(path)) && filesRead++ < MOST_FILES_READ));
    const text = isReadable ? await textAfter(file, hub) : undefined;
    return checkFile(
      text === undefined ? { path, added } : { path, text, added: added.map(({ line }) => line) },
      rules,
    );
  }

  try {
    for await (const { files, omitted } of pagesOf(event, hub)) {
      // What the project hides from agents is neither counted nor named.
      const unread = omitted.filter(({ reason }) => reason !== 'denied');
      outcome.files += files.length + unread.length;
      for (const { path, reason } of unread) {
        if (reason === 'secret') outcome.tally.add(checkFile({ path, added: [] }, rules).findings);
        else outcome.skipped.push([path, 'too large']);
      }
      for (const file of files) {
        const { findings, unchecked } = await check(file);
        const reason = isMistakenForBinary(file) ? 'could not be compared as text' : unchecked;
        if (reason) outcome.skipped.push([file.path, reason]);
        if (hub.has('model')) outcome.excerpt.add(file);
        outcome.tally.add(findings);
      }
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    outcome.refusal = error.message;
  }
  return outcome;
}
