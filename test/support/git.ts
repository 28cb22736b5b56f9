import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { localHub } from '../../workspace/git/local.ts';
import { scratchDir, writeFiles } from './scratch.ts';

export interface TestCommit {
  /** New contents by path. `null` deletes. */
  files?: Record<string, string | Buffer | null>;
  message?: string;
  author?: string;
  /** An hour after the commit before, unless set. */
  date?: string | Date;
}

const HOUR_MS = 3_600_000;

/** A real repository on branch `main`, removed after the test. Its `dir` serves as a project's `repo.url`. */
export class TestRepository {
  readonly dir = scratchDir();
  /** The ids of the commits made so far, oldest first. */
  readonly commits: string[] = [];
  #date = new Date('2024-01-01T00:00:00Z');
  #author = 'Ada';

  constructor(...commits: TestCommit[]) {
    this.git('init', '--quiet', '--initial-branch=main', '--template=');
    for (const commit of commits) this.commit(commit);
  }

  /** Returns the commit's id. */
  commit({ files = {}, message = 'Change something', author = 'Ada', date }: TestCommit): string {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(join(this.dir, path));
      else writeFiles(this.dir, { [path]: content });
    }
    this.#date = new Date(date ?? this.#date.getTime() + HOUR_MS);
    this.#author = author;
    this.git('add', '--all', '--force');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    const commit = this.git('rev-parse', 'HEAD');
    this.commits.push(commit);
    return commit;
  }

  /** Commits on top of `main` under a pull request's ref alone, as a forge keeps a fork's. Returns its head. */
  pullRequest(number: number, ...commits: TestCommit[]): string {
    this.git('checkout', '--quiet', '--detach', 'main');
    for (const commit of commits) this.commit(commit);
    this.git('update-ref', `refs/pull/${number}/head`, 'HEAD');
    this.git('checkout', '--quiet', 'main');
    return this.git('rev-parse', `refs/pull/${number}/head`);
  }

  /** Runs any git command in it, and gives the trimmed output. */
  git(...args: string[]): string {
    const identity = {
      NAME: this.#author,
      EMAIL: `${this.#author.toLowerCase().replace(/\W+/g, '.')}@example.com`,
      DATE: this.#date.toISOString(),
    };
    const env = Object.entries(identity).flatMap(([key, value]) => [
      [`GIT_AUTHOR_${key}`, value],
      [`GIT_COMMITTER_${key}`, value],
    ]);
    return execFileSync('git', ['-c', 'maintenance.auto=false', ...args], {
      cwd: this.dir,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(env) },
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1 << 28,
    }).trim();
  }

  /** The real repository tools on it, as an agent calls them. */
  get hub() {
    return localHub(this.dir);
  }
}
