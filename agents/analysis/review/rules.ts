import { parse } from 'yaml';
import { z } from 'zod';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import { parseOr } from '../../../schemas/parse.ts';
import type { Finding } from '../../../schemas/report.ts';
import { oneLine } from '../../../text/wording.ts';
import { PACKS } from './built-in/index.ts';
import { compileRules, type TeamRule } from './team-rule.ts';

/** All that a repository says about its review lies in this folder. */
export const RULES_HOME = '.signalbox';
const SETTINGS_FILE = /^\.signalbox\/review\.ya?ml$/;
const RULE_FILE = /^\.signalbox\/rules\/.+\.ya?ml$/;
const MOST_RULE_FILES = 50;

const Settings = z.strictObject({
  packs: z
    .array(z.string().refine((name) => PACKS.includes(name), `the packs are: ${PACKS.join(', ')}`))
    .default([])
    .describe('Further sets of built-in rules'),
});

export interface Rules {
  team: TeamRule[];
  packs: readonly string[];
  /** What keeps rules from running, each on the file that holds them. */
  problems: Finding[];
}

export const NO_RULES: Rules = { team: [], packs: [], problems: [] };

/** Whether a change to this file calls for loading the rules again. */
export const isRulesPath = (path: string): boolean => SETTINGS_FILE.test(path) || RULE_FILE.test(path);

const skipped = (file: string, cause: string): Finding => ({
  severity: 'info',
  message: `These rules were skipped: ${oneLine(cause)}`,
  file,
  rule: 'broken-rule',
  origin: 'repository',
});

const settingsIn = (yaml: string) => parseOr(Settings, parse(yaml) ?? {}, (problems) => new Error(problems));

/** The rules among a repository's `paths`. A file that is broken, or for which `read` throws `BadInput`, costs only its own. */
export async function loadRules(paths: string[], read: (path: string) => Promise<string>): Promise<Rules> {
  const rules: Rules = { team: [], packs: [], problems: [] };
  const ruleFiles = paths.filter((path) => RULE_FILE.test(path)).sort();
  if (ruleFiles.length > MOST_RULE_FILES)
    rules.problems.push(skipped(`${RULES_HOME}/rules`, `all but the first ${MOST_RULE_FILES} files`));

  for (const path of [
    ...paths.filter((each) => SETTINGS_FILE.test(each)),
    ...ruleFiles.slice(0, MOST_RULE_FILES),
  ]) {
    const text = await read(path).catch((error: unknown) => {
      if (!(error instanceof BadInput)) throw error;
      rules.problems.push(skipped(path, error.message));
    });
    if (text === undefined) continue;
    try {
      if (SETTINGS_FILE.test(path)) rules.packs = settingsIn(text).packs;
      else rules.team.push(...compileRules(text, path));
    } catch (error) {
      rules.problems.push(skipped(path, messageOf(error)));
    }
  }
  return rules;
}
