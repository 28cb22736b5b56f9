import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Forbidden, Refused } from '../../schemas/errors.ts';
import { concernsAbout, extentOf } from '../../schemas/tools/changes.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import { Git, GitFailure, type GitOptions } from '../git/git.ts';
import { decodePatch, patchesOf } from '../git/history/patches.ts';
import type { Repository } from '../git/repository.ts';

type ChangedFile = ToolResult<'git_status'>['files'][number];

/** An ordinary file, an executable one, or none. */
const PLAIN_MODE = /^(100644|100755|000000)$/;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };
const APPLY = ['apply', '--whitespace=nowarn'];

const fieldsOf = (listing: string): string[] => listing.split('\0').slice(0, -1);

/** A commit with a patch applied. It is the index of a temporary repository that borrows the mirror's objects, so no file is ever written by its path. */
export class Workbench {
  private constructor(
    readonly git: Git,
    readonly commit: string,
    readonly repository: Repository,
  ) {}

  static async with<Result>(
    repository: Repository,
    { rev, patch }: { rev?: string; patch: string },
    work: (bench: Workbench) => Promise<Result>,
  ): Promise<Result> {
    const commit = await repository.resolve(rev);
    const dir = await mkdtemp(join(tmpdir(), 'signalbox-patch-'));
    try {
      const bench = new Workbench(new Git(dir), commit, repository);
      await bench.#prepare();
      if (patch) await bench.#apply(patch);
      return await work(bench);
    } catch (error) {
      throw error instanceof GitFailure ? new Refused(`git refused: ${oneLine(error.message, 400)}`) : error;
    } finally {
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.git.text(args, { signal: this.repository.signal, ...options })).replace(/\n$/, '');
  }

  /** Refuses links and submodules. */
  async changes(): Promise<ChangedFile[]> {
    const list = async (format: string) =>
      fieldsOf(await this.run(['diff-index', '--cached', '-z', format, this.commit]));
    const [raw, counts] = await Promise.all([list('--raw'), list('--numstat')]);
    return counts.map((line, index) => {
      const [before = '', after = '', , , letter = ''] = raw[2 * index]?.slice(1).split(' ') ?? [];
      const path = this.repository.policy.file(raw[2 * index + 1] ?? '');
      if (!PLAIN_MODE.test(before) || !PLAIN_MODE.test(after))
        throw new Forbidden(`${path} is a link or a submodule, which a patch may not touch`);
      const [added = 0, removed = 0] = line.split('\t', 2).map(Number);
      if (Number.isNaN(added)) throw new Refused(`${path} is a binary file`);
      return { path, status: STATUSES[letter] ?? 'changed', added, removed };
    });
  }

  async patch(): Promise<string> {
    await this.changes();
    const diff = this.git.stream(['diff-index', '--cached', '--patch', this.commit], {
      signal: this.repository.signal,
    });
    let text = '';
    for await (const patch of patchesOf(diff)) text += decodePatch(this.repository, patch);
    return text;
  }

  async remove(paths: string[]): Promise<void> {
    const input = paths.map((path) => `0 ${'0'.repeat(this.commit.length)}\t${path}\0`).join('');
    await this.run(['update-index', '-z', '--index-info'], { input });
  }

  async files(): Promise<{ path: string; id: string }[]> {
    return fieldsOf(await this.run(['ls-files', '--stage', '-z'])).map((entry) => ({
      path: entry.slice(entry.indexOf('\t') + 1),
      id: entry.split(' ', 2)[1] ?? '',
    }));
  }

  async #prepare(): Promise<void> {
    const { dir } = this.git;
    const format = this.commit.length === 40 ? 'sha1' : 'sha256';
    await this.run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    await writeFile(join(dir, 'objects/info/alternates'), join(this.repository.git.dir, 'objects'));
    await mkdir(join(dir, 'info'));
    // Projects often keep their tests out of archives.
    await writeFile(join(dir, 'info/attributes'), '* -export-ignore -export-subst !diff\n');
    await this.run(['read-tree', this.commit]);
  }

  async #apply(patch: string): Promise<void> {
    if (/^\+.*\[REDACTED:/m.test(patch))
      throw new Refused('the patch would write a masked secret; leave such lines as they are');
    const input = await this.#encode(patch);
    // Names are checked first, since whether a patch applies tells what a file holds. Only the reverse lists a file's old name.
    for (const direction of [[], ['--reverse']]) {
      for (const line of fieldsOf(await this.run([...APPLY, '--numstat', '-z', ...direction], { input }))) {
        const path = line.replace(/^\S+\t\S+\t/, '');
        if (this.repository.policy.file(path) !== path)
          throw new Forbidden(`${oneLine(path)} is not a plain path`);
      }
    }
    await this.run([...APPLY, '--cached'], { input }).catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      throw new Refused(`the patch does not apply to ${shortCommit(this.commit)}: ${oneLine(error.message)}`);
    });

    const files = await this.changes();
    const actual = {
      deletes: files.some(({ status }) => status === 'deleted'),
      lines: files.reduce((sum, { added, removed }) => sum + added + removed, 0),
    };
    if (concernsAbout(actual).length > concernsAbout(extentOf(patch)).length)
      throw new Refused('the patch does more than its lines show; write it as `git diff --no-renames` does');
  }

  /** Names are UTF-8, whatever the encoding of the contents. */
  async #encode(patch: string): Promise<Buffer> {
    const parts = patch
      .split(/(?<=\n)(?=diff --git |@@ )/)
      .map((part) => (part.startsWith('@@ ') ? this.repository.encode(part) : Buffer.from(part)));
    return Buffer.concat(await Promise.all(parts));
  }
}
