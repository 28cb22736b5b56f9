import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import { decode } from '../../../text/decode.ts';
import { loadRules, RULES_HOME, type Rules } from './rules.ts';

const namesIn = async (folder: string, recursive = false) =>
  existsSync(folder) ? readdir(folder, { recursive }) : [];

/** The paths that may hold rules, in the working tree whose top folder is `root`. */
export async function rulePathsIn(root: string): Promise<string[]> {
  const home = join(root, RULES_HOME);
  // A hub may keep its data in this folder too, so only `rules` is searched in depth.
  const [top, inRules] = await Promise.all([namesIn(home), namesIn(join(home, 'rules'), true)]);
  return [...top, ...inRules.map((name) => `rules/${name.replaceAll(sep, '/')}`)].map(
    (path) => `${RULES_HOME}/${path}`,
  );
}

export const readRuleFile = (root: string, path: string): Promise<string> =>
  readFile(join(root, path)).then(decode, (error: unknown) => {
    throw new BadInput(messageOf(error));
  });

export const loadRulesFrom = async (root: string): Promise<Rules> =>
  loadRules(await rulePathsIn(root), (path) => readRuleFile(root, path));
