import type { Finding } from '../../../../schemas/report.ts';
import { isForeign } from '../file-kinds.ts';
import type { Source } from '../source.ts';
import { mistakesIn } from './mistakes.ts';
import { hasParser, scriptIn } from './script.ts';
import { SPRING_LAYERS } from './spring-layers.ts';
import { checkTree } from './tree.ts';
import { TREE_RULES, type TreeRule } from './tree-rules.ts';

const RULES_OF_PACK: Record<string, TreeRule[]> = { 'spring-layers': SPRING_LAYERS };

/** The further sets of rules that `packs` in .signalbox/review.yml may name. */
export const PACKS: readonly string[] = Object.keys(RULES_OF_PACK);

const LONGEST_FILE = 1_000_000;

export interface BuiltInResult {
  findings: Finding[];
  /** Why rules that are meant for this file could not run on it. Follows the file's name in a report. */
  unchecked?: string;
}

const onePerRuleAndLine = (findings: Finding[]): Finding[] =>
  [...new Map(findings.toReversed().map((each) => [`${each.rule} ${each.line}`, each])).values()].reverse();

export function checkBuiltIn(source: Source, packs: readonly string[]): BuiltInResult {
  const { path, text } = source;
  if (isForeign(path)) return { findings: [] };
  const byLine = (cause?: string) => ({
    findings: [...mistakesIn(source)],
    unchecked: cause && `checked line by line only: ${cause}`,
  });
  if (!hasParser(path)) return byLine();
  if (text === undefined) return byLine('its whole text could not be had');
  if (text.length > LONGEST_FILE) return byLine('too large to parse');
  const script = scriptIn(path, text);
  if (!script) return byLine('no parser for its script’s language');

  try {
    const rules = [...TREE_RULES, ...packs.flatMap((name) => RULES_OF_PACK[name] ?? [])];
    const { findings, unchecked } = checkTree(source, script, rules);
    // The markup of a Vue file is blank in its script.
    const lines = script.text.split('\n');
    const rest = mistakesIn(source, (line) => !unchecked && Boolean(lines[line - 1]?.trim()));
    return { findings: onePerRuleAndLine([...findings, ...rest]), unchecked };
  } catch (error) {
    if (error instanceof RangeError) return byLine('nested too deeply');
    throw error;
  }
}
