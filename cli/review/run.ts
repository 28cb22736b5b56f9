import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  changedOf,
  idleRulesAmong,
  loadRules,
  Review,
  RULES_HOME,
  type Rules,
} from '../../agents/analysis/review/index.ts';
import { readRuleFile, rulePathsIn } from '../../agents/analysis/review/rules-on-disk.ts';
import { BadInput, Refused } from '../../schemas/errors.ts';
import type { Finding } from '../../schemas/report.ts';
import { hasUnread } from '../../text/decode.ts';
import { type LocalChange, openChange, type Request } from './change.ts';

export interface Result {
  review: Review;
  /** Those on the change, and then those on the rules. */
  findings: Finding[];
}

/** The working tree's rules. Where a range's target has a rule file, its version counts, as in a pull request. */
async function rulesFor({ repository, root, target }: LocalChange): Promise<Rules> {
  const inTarget = target ? (await repository.files(target, RULES_HOME)).map(({ path }) => path) : [];
  const paths = new Set([...inTarget, ...(root ? await rulePathsIn(root) : [])]);
  return loadRules([...paths], async (path) => {
    if (!target || !inTarget.includes(path)) return readRuleFile(root ?? '', path);
    const text = await repository.text(target, path).catch((error: unknown) => {
      throw error instanceof Refused ? new BadInput(error.message) : error;
    });
    if (hasUnread(text)) throw new BadInput('it is not UTF-8 text');
    return text;
  });
}

export async function reviewLocally(request: Request): Promise<Result> {
  const scratch = mkdtempSync(join(tmpdir(), 'signalbox-review-'));
  try {
    const change = await openChange(request, scratch);
    const review = new Review(await rulesFor(change));
    for await (const file of change.files) review.add(changedOf(file));

    const idle = await idleRulesAmong(review, async () =>
      (await change.repository.files(change.tip)).map(({ path }) => path),
    );
    return { review, findings: [...review.findings, ...review.rules.problems, ...idle] };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
