import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../../schemas/errors.ts';
import { startFailure } from '../../workspace/git/git.ts';

/** Git would copy a larger file, only for the review to pass over it. */
const LARGEST_COPIED = 50 * 2 ** 20;

/** A copy of the index must not run hooks, leave files in the repository or refuse mixed line ends. */
const UNOBTRUSIVE = [
  `core.hooksPath=${devNull}`,
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.looseCompression=0',
].flatMap((setting) => ['-c', setting]);

/** With the user's own settings and environment, which say what is ignored and, in a hook, which index counts. */
function git(
  dir: string,
  args: string[],
  { env = {}, input }: { env?: object; input?: Buffer } = {},
): Buffer {
  const { error, status, stdout, stderr } = spawnSync('git', ['-C', dir, ...UNOBTRUSIVE, ...args], {
    env: { ...process.env, ...env },
    input,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 0) return stdout;
  if (status === null && error) throw startFailure(error);
  throw new UsageError(
    `git cannot read ${dir}: ${stderr
      .toString()
      .trim()
      .replace(/^fatal: /, '')}`,
  );
}

export interface Place {
  gitDir: string;
  /** The top of the working tree. A bare repository has none. */
  root?: string;
  index: string;
  objects: string;
}

export function locate(dir: string): Place {
  const ask = (...args: string[]) =>
    git(dir, ['rev-parse', '--path-format=absolute', ...args])
      .toString()
      .trimEnd();
  const [gitDir = '', index = '', objects = '', isInTree] = ask(
    '--git-dir',
    ...['--git-path', 'index'],
    ...['--git-path', 'objects'],
    '--is-inside-work-tree',
  ).split('\n');
  return { gitDir, index, objects, root: isInTree === 'true' ? resolve(ask('--show-toplevel')) : undefined };
}

export interface Snapshot {
  tree: string;
  /** A folder of objects that holds the tree, and leads on to the repository's own. */
  objects: string;
  tooLarge: string[];
}

/**
 * The index, or the working tree with its untracked files, as the tree that a commit would have.
 * All is written to the empty folder `scratch`, and nothing to the repository.
 */
export function snapshot(place: Place & { root: string }, of: 'index' | 'files', scratch: string): Snapshot {
  const [index, objects] = [join(scratch, 'index'), join(scratch, 'objects')];
  mkdirSync(join(objects, 'info'), { recursive: true });
  writeFileSync(join(objects, 'info', 'alternates'), `${place.objects}\n`);
  // By the index's own time, git tells which files may have changed within the second of their last look.
  if (existsSync(place.index)) cpSync(place.index, index, { preserveTimestamps: true });
  const env = {
    GIT_DIR: place.gitDir,
    GIT_WORK_TREE: place.root,
    GIT_INDEX_FILE: index,
    GIT_OBJECT_DIRECTORY: objects,
  };
  const run = (args: string[], input?: Buffer) => git(place.root, args, { env, input });

  const tooLarge: string[] = [];
  if (of === 'files') {
    // As Latin-1, a name keeps its bytes whatever they are.
    const names = run(['ls-files', '-z', '--modified', '--others', '--exclude-standard']).toString('latin1');
    const wanted = [...new Set(names.split('\0'))].filter((name) => {
      // A folder in this list is a repository of its own.
      if (name === '' || name.endsWith('/')) return false;
      const bytes = Buffer.from(name, 'latin1');
      if (sizeOf(Buffer.concat([Buffer.from(`${place.root}/`), bytes])) <= LARGEST_COPIED) return true;
      tooLarge.push(bytes.toString());
      return false;
    });
    const input = Buffer.from(wanted.map((name) => `${name}\0`).join(''), 'latin1');
    run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], input);
  } else if (run(['ls-files', '--unmerged']).length > 0)
    throw new UsageError(
      'Some files have unresolved conflicts. Resolve and stage them, or leave out --staged.',
    );
  return { tree: run(['write-tree']).toString().trim(), objects, tooLarge };
}

const sizeOf = (path: Buffer): number => (existsSync(path) ? lstatSync(path).size : 0);
