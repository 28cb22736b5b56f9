import { buffer } from 'node:stream/consumers';
import { NotFound, Refused } from '../../schemas/errors.ts';
import { LONGEST_PATCH } from '../../schemas/tools/changes.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import { LARGEST_FILE } from '../../schemas/tools/repository.ts';
import { counted } from '../../text/wording.ts';
import type { Repository } from '../git/repository.ts';
import { Workbench } from './workbench.ts';

const MOST_BRANCHES = 20;

export function gitStatus(
  repository: Repository,
  args: ParsedArguments<'git_status'>,
): Promise<ToolResult<'git_status'>> {
  return Workbench.with(repository, args, async (bench) => {
    const { commit } = bench;
    // Looking up a name brings the mirror's branches up to date.
    await repository.resolve('HEAD');
    const filter = [`--points-at=${commit}`, `--count=${MOST_BRANCHES}`, 'refs/heads'];
    const names = await repository.git.text(['for-each-ref', '--format=%(refname:lstrip=2)', ...filter]);
    return { commit, branches: names.split('\n').filter(Boolean), files: await bench.changes() };
  });
}

async function fileAt(bench: Workbench, path: string): Promise<{ mode: string; bytes: Buffer } | undefined> {
  const [entry] = (await bench.run(['ls-files', '--stage', '-z', '--', path])).split('\0');
  if (!entry) return undefined;
  const [mode = '', id = ''] = entry.split(' ');
  if (entry.slice(entry.indexOf('\t') + 1) !== path || !mode.startsWith('100'))
    throw new Refused(`${path} is a folder, a link or a submodule`);
  if (Number(await bench.run(['cat-file', '-s', id])) > LARGEST_FILE)
    throw new Refused(`${path} is larger than 5 MB`);
  return { mode, bytes: await buffer(bench.git.stream(['cat-file', 'blob', id])) };
}

/** Works on bytes, so that all that is not replaced stays exactly as it was. */
function replaceOnce(bytes: Buffer, old: Buffer, replacement: Buffer): Buffer {
  const start = bytes.indexOf(old);
  if (start < 0) throw new Refused('the text to replace is not in the file; copy it exactly');
  if (bytes.includes(old, start + 1))
    throw new Refused('the text to replace occurs more than once; give more of what is around it');
  return Buffer.concat([bytes.subarray(0, start), replacement, bytes.subarray(start + old.length)]);
}

export function writeFile(
  repository: Repository,
  { content, replaces, ...args }: ParsedArguments<'write_file'>,
): Promise<ToolResult<'write_file'>> {
  const path = repository.policy.file(args.path);
  if (!path) throw new Refused('the root is a folder');
  if (content === null && replaces) throw new Refused('to take text out of a file, give "" as the content');

  return Workbench.with(repository, args, async (bench) => {
    const file = await fileAt(bench, path);
    if (!file && (content === null || replaces)) throw new NotFound(`there is no file ${path}`);

    if (content === null) await bench.remove([path]);
    else {
      const isCrlf = /^[^\n]*\r\n/.test(file?.bytes.toString('latin1') ?? '');
      const encode = (text: string) => repository.encode(isCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
      const written = await encode(content);
      const input = file && replaces ? replaceOnce(file.bytes, await encode(replaces), written) : written;
      const id = await bench.run(['hash-object', '-w', '--stdin'], { input });
      await bench.run(['update-index', '--add', '--cacheinfo', file?.mode ?? '100644', id, path]);
    }

    const patch = await bench.patch();
    if (patch.length > LONGEST_PATCH)
      throw new Refused(`a patch may have ${counted(LONGEST_PATCH, 'character')}`);
    return { patch };
  });
}
