import picomatch from 'picomatch';
import type { Finding } from '../../../schemas/report.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Review } from './review.ts';

/** Each may cost a call to the hub. */
const MOST_ASKED = 100;
/** Negations and alternatives, which the repository tools read as plain characters. */
const ADVANCED = /[!()|]/;

/** A note for each rule whose `files` match nothing in the whole repository, since that switches it off. */
export async function idleRules(
  { rules, applied }: Review,
  matchesAFile: (globs: string[]) => Promise<boolean>,
): Promise<Finding[]> {
  const answers = new Map<string, boolean>();
  const notes: Finding[] = [];
  for (const rule of rules.team) {
    const { id, files, definedIn } = rule;
    if (!files || applied.has(rule) || files.some((glob) => ADVANCED.test(glob))) continue;
    const globs = files.join(', ');
    if (!answers.has(globs) && answers.size < MOST_ASKED)
      answers.set(globs, files.length > 0 && (await matchesAFile(files)));
    if (answers.get(globs) !== false) continue;
    notes.push({
      severity: 'info',
      message: `The rule \`${oneLine(id)}\` checks nothing, since no file matches \`[${oneLine(globs)}]\`. A glob names files, and has no slash in front: \`src/**\`.`,
      file: definedIn,
      rule: 'idle-rule',
      origin: 'repository',
    });
  }
  return notes;
}

/** The same where all of the paths can be listed, which is done at most once. If that fails, no rule is called idle. */
export function idleRulesAmong(
  review: Review,
  list: () => Promise<string[] | undefined>,
): Promise<Finding[]> {
  let paths: ReturnType<typeof list> | undefined;
  return idleRules(review, async (globs) => {
    paths ??= list();
    const matches = picomatch(globs, { dot: true });
    return (await paths)?.some((path) => matches(path)) ?? true;
  });
}
