import { EventEmitter } from 'node:events';
import { type FSWatcher, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { RULES_HOME } from '../../agents/analysis/review/index.ts';

/** What git writes when it commits, checks out, moves a file or fetches. */
const GIT_FILES = /^(index|(ORIG_|FETCH_)?HEAD)$/;

function foldersBelow(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return [folder, ...entries.flatMap(({ name }) => foldersBelow(join(folder, name)))];
  } catch {
    return [];
  }
}

/**
 * A repository's working tree, or a folder that is in none. It watches the disk itself, since many clients cannot.
 * `git` names the file that git wrote.
 */
export class Tree extends EventEmitter<{ rules: []; git: [file: string]; close: [] }> {
  #ruleWatchers: FSWatcher[] = [];
  readonly #watchers: FSWatcher[];

  constructor(
    readonly root: string,
    readonly gitDir: string | undefined,
  ) {
    super();
    this.#watchers = [
      ...this.#watch(root, (name) => name === RULES_HOME && this.#rulesChanged()),
      ...(gitDir ? this.#watch(gitDir, (name) => GIT_FILES.test(name) && this.emit('git', name)) : []),
    ];
    this.#watchRules();
  }

  close(): void {
    for (const watcher of [...this.#watchers, ...this.#ruleWatchers]) watcher.close();
    this.emit('close');
  }

  #rulesChanged(): void {
    this.#watchRules();
    this.emit('rules');
  }

  /** A watcher ends with its folder, and knows nothing of new ones, so all are set anew after each change. */
  #watchRules(): void {
    const [home, before] = [join(this.root, RULES_HOME), this.#ruleWatchers];
    this.#ruleWatchers = [
      // A hub may keep its data here too.
      ...this.#watch(home, (name) => /^rules$|\.ya?ml$/.test(name) && this.#rulesChanged()),
      ...foldersBelow(join(home, 'rules')).flatMap((folder) =>
        this.#watch(folder, () => this.#rulesChanged()),
      ),
    ];
    for (const watcher of before) watcher.close();
  }

  /** None if the folder is missing, or the system has no watchers left. A save is noticed even so. */
  #watch(folder: string, onChange: (name: string) => unknown): FSWatcher[] {
    try {
      const watcher = watch(folder, (_, name) => onChange(name ?? ''));
      return [watcher.on('error', () => watcher.close())];
    } catch {
      return [];
    }
  }
}
