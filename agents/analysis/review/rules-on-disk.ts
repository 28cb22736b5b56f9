import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import { decode } from '../../../text/decode.ts';
import { loadRules, NO_RULES, RULES_HOME, type Rules } from './rules.ts';

/** The rules of the working tree whose top folder is `root`. */
export async function loadRulesFrom(root: string): Promise<Rules> {
  const home = join(root, RULES_HOME);
  if (!existsSync(home)) return NO_RULES;
  // A hub may keep its data in this folder too, so only `rules` is searched in depth.
  const [top, inRules] = await Promise.all([
    readdir(home),
    existsSync(join(home, 'rules')) ? readdir(join(home, 'rules'), { recursive: true }) : [],
  ]);
  const paths = [...top, ...inRules.map((name) => `rules/${name.replaceAll(sep, '/')}`)];
  return loadRules(
    paths.map((path) => `${RULES_HOME}/${path}`),
    (path) =>
      readFile(join(root, path)).then(decode, (error: unknown) => {
        throw new BadInput(messageOf(error));
      }),
  );
}
