export { addedLinesOf, checkFile, type FileToCheck } from './check-file.ts';
export { idleRules, idleRulesAmong } from './idle-rules.ts';
export { type Changed, changedOf, type Gap, Review } from './review.ts';
export { isRulesPath, loadRules, NO_RULES, RULES_HOME, type Rules } from './rules.ts';
export { loadRulesFrom } from './rules-on-disk.ts';
export { type Silenced, silenceFor } from './silences.ts';
export type { AddedLine } from './source.ts';
