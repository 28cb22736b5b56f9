import { execFile } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Change } from './shop.ts';

const run = promisify(execFile);

export const minutesAgo = (minutes: number): string => new Date(Date.now() - minutes * 60_000).toISOString();

/** A real git repository, out of reach of the user's own git settings and hooks. */
export class SampleRepository {
  private constructor(readonly dir: string) {}

  static async create(dir: string): Promise<SampleRepository> {
    await mkdir(dir);
    const repository = new SampleRepository(dir);
    await repository.git(['init', '--initial-branch=main', '--template=']);
    return repository;
  }

  /** Returns the ids of the commits. */
  async commit(changes: Change[]): Promise<string[]> {
    const commits: string[] = [];
    for (const change of changes) {
      for (const [path, text] of Object.entries(change.files)) {
        await mkdir(dirname(join(this.dir, path)), { recursive: true });
        await writeFile(join(this.dir, path), text);
      }
      const time = minutesAgo(change.minutesAgo);
      const identity = [
        '-c',
        `user.name=${change.author}`,
        '-c',
        `user.email=${change.author.toLowerCase()}@example.com`,
      ];
      await this.git(['add', '--all']);
      await this.git([...identity, 'commit', '--date', time, '--message', change.message], {
        GIT_COMMITTER_DATE: time,
      });
      commits.push(await this.git(['rev-parse', 'HEAD']));
    }
    return commits;
  }

  /** Really runs its tests, and gives their JUnit report. */
  async test(env: Record<string, string> = {}): Promise<string> {
    const report = `${this.dir}-junit.xml`;
    const args = ['--test', '--test-reporter=junit', `--test-reporter-destination=${report}`];
    // Failing tests end Node with status 1, which is the point. A run that wrote no report fails below.
    await run(process.execPath, args, { cwd: this.dir, env }).catch(() => {});
    return readFile(report, 'utf8');
  }

  async git(args: string[], env: Record<string, string> = {}): Promise<string> {
    const { stdout } = await run('git', args, {
      cwd: this.dir,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...env },
    });
    return stdout.trim();
  }
}
