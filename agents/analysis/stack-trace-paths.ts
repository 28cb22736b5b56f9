import { nameOf, stemOf } from '../../text/paths.ts';
import type { Hub } from '../kit/agent.ts';
import { isSource } from './file-kinds.ts';
import type { Frame } from './stack-trace.ts';

/** A frame in the repository's own code. */
export interface LocatedFrame extends Frame {
  /** From the root of the repository. */
  path: string;
}

const LIBRARY =
  /(^|\/)(node_modules|gems|vendor\/bundle|pkg\/mod|\.cargo|\.rustup|rustc|lib\/ruby|lib\/python[\d.]*|Python[\d/.x]*\/Lib)\/|^(node:|internal\/.*\.js$|\/usr\/(include|lib|local\/go)\/)|\/go\/[\d.]+\/\w+\/src\//;
const PLATFORM_CLASS = /^(javax?|jdk|sun|kotlinx?|scala|junit|org\.junit|System|Microsoft|Xunit|NUnit)\./;
const COMPILED = /\.([cm]?)jsx?$/;

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|testing|e2e|[\w.-]+\.Tests?|\w+Test)\/|(^|\/)(test_|Test[A-Z]|conftest\.)[^/]*$|([._-](tests?|spec)|\w(Tests?|TestCase)|[a-z\d](Spec|IT))\.\w+$/;

export const isTestPath = (path: string): boolean => TEST_PATH.test(path);

export const isProductCode = (path: string): boolean => isSource(path) && !isTestPath(path);

/** How many folders, from the file upwards, two paths share. */
function sharedFolders(a: string[], b: string[]): number {
  let count = 0;
  while (
    count < Math.min(a.length, b.length) &&
    a.at(-1 - count)?.toLowerCase() === b.at(-1 - count)?.toLowerCase()
  )
    count++;
  return count;
}

/** How well a file of the same name fits a frame. 0 is not at all. */
function likeness({ file, className }: Frame, path: string): number {
  // A project's tests often run against an installed copy of it.
  const installed = /(?:site|dist)-packages\/(.*)/.exec(file)?.[1];
  const printed = (installed ?? file).split('/').slice(0, -1);
  const folders = path.split('/').slice(0, -1);
  const shared = sharedFolders(printed, folders);
  if (installed) return shared > 0 && shared === printed.length ? 1 + shared : 0;
  if (LIBRARY.test(file) || PLATFORM_CLASS.test(className ?? '')) return 0;

  const isWhole = shared === printed.length || shared === folders.length;
  const inCommon = printed.filter((folder) => path.split(/[./]/).includes(folder)).length;
  // A package is a Java file's folder, so a class of another package is a library's. Other languages are freer.
  if (className && file.endsWith('.java') && !isWhole && inCommon <= printed.length / 2) return 0;
  return 1 + shared + (isWhole ? 0.5 : 0) + (shared === folders.length ? 0.2 : 0) + inCommon / 100;
}

function best(frame: Frame, candidates: string[]): string | undefined {
  const [first, second] = candidates
    .map((path) => ({ path, likeness: likeness(frame, path) }))
    .sort((a, b) => b.likeness - a.likeness);
  return first && first.likeness > (second?.likeness ?? 0) ? first.path : undefined;
}

/** Maps a build machine's paths and class names to these paths. Library frames and ambiguous ones are left out. */
export function locateFrames(frames: Frame[], paths: string[]): LocatedFrame[] {
  const byName = new Map<string, string[]>();
  for (const path of paths) byName.get(nameOf(path))?.push(path) ?? byName.set(nameOf(path), [path]);

  return frames.flatMap((frame) => {
    const name = nameOf(frame.file);
    const path = best(frame, byName.get(name) ?? []);
    if (path) return { ...frame, path };
    if (!COMPILED.test(name) || byName.has(name)) return [];
    const sources = ['.$1ts', '.tsx'].flatMap((ending) => byName.get(name.replace(COMPILED, ending)) ?? []);
    const source = best(frame, sources);
    // The lines of compiled code are not those of its source.
    return source ? { ...frame, path: source, line: undefined } : [];
  });
}

/** The repository's files that have one of these names, whatever their case and extension. */
export async function filesNamed(
  hub: Pick<Hub<'list_dir'>, 'call'>,
  stems: string[],
  rev?: string,
): Promise<string[]> {
  const names = [...new Set(stems)].filter((stem) => stem && stem.length <= 255).slice(0, 2000);
  if (names.length === 0) return [];
  return (await hub.call('list_dir', { rev, recursive: true, names, limit: 5000 })).paths;
}

/** `locateFrames`, asking the hub for only the paths that could match. */
export async function framesInRepository(
  hub: Pick<Hub<'list_dir'>, 'call'>,
  frames: Frame[],
  rev?: string,
): Promise<LocatedFrame[]> {
  const own = frames.filter((frame) => likeness(frame, frame.file.replace(/.*-packages\//, '')) > 0);
  return locateFrames(
    own,
    await filesNamed(
      hub,
      own.map(({ file }) => stemOf(file)),
      rev,
    ),
  );
}
