import { folderOf, nameOf, stemOf } from '../../../text/paths.ts';
import type { Hub } from '../../kit/agent.ts';
import { isProse, isSource } from '../file-kinds.ts';
import { mostOf } from '../ranking.ts';
import {
  filesNamed,
  isProductCode,
  isTestPath,
  type LocatedFrame,
  locateFrames,
} from '../stack-trace-paths.ts';
import { partsOf, tokensOf } from '../words.ts';
import { type Failure, unique } from './failure.ts';

const MOST = { frames: 50, tokens: 1000, named: 15, starts: 100 };

/** A place where the search for the cause begins. */
export interface Start {
  path: string;
  line?: number;
  name?: string;
  weight: number;
  /** A `helper` is test code that the failing test calls. A `subject` is what the test is named after. */
  role: 'trace' | 'test' | 'helper' | 'subject' | 'named' | 'guess';
}

/** The runs of a name's parts, the longest first: for `CartTotal`, CartTotal, Cart and Total. */
function runsOf(testName: string): string[] {
  const core = testName.replace(/^test_?|[._-]?(tests?|testcase|spec)$/gi, '');
  const parts = core
    .split(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|(?<=[A-Z])(?=[A-Z][a-z])|(?=[._-])/)
    .slice(0, 8);
  return parts
    .flatMap((_, first) => parts.slice(first).map((_, more) => parts.slice(first, first + more + 1).join('')))
    .map((run) => run.replace(/^[._-]/, ''))
    .filter(({ length }) => length > 2)
    .sort((a, b) => b.length - a.length);
}

/** Of some files with one name, those whose folders the context has most of. */
function closest(paths: string[], context: string): string[] {
  if (paths.length < 2) return paths;
  const folders = new Set(context.split(/[\s./\\]/));
  const shared = (path: string) =>
    folderOf(path)
      .split('/')
      .filter((folder) => folders.has(folder)).length;
  const most = mostOf(paths, shared);
  return paths.filter((path) => shared(path) === most).slice(0, 3);
}

function frameStarts(frames: LocatedFrame[], { tests, isSyntaxError }: Failure): Start[] {
  const areNeighbours = (a: LocatedFrame, b?: LocatedFrame) => b !== undefined && Math.abs(a.at - b.at) < 10;
  let depth = 0;
  return frames.slice(0, MOST.frames).map((frame, index) => {
    const { path, line, symbol: name } = frame;
    const [inner, outer] = [frames[index - 1], frames[index + 1]];
    depth = inner && areNeighbours(frame, inner) && !isTestPath(inner.path) ? depth + 1 : 0;
    if (isSyntaxError || !isTestPath(path))
      return { path, line, name, role: 'trace', weight: 1 / (1 + 0.3 * depth) };
    const isNamed = tests.some((test) => name !== undefined && test.name === name);
    const isHelper = !isNamed && outer && Math.abs(outer.at - frame.at) <= 2 && isTestPath(outer.path);
    return isHelper
      ? { path, line, name, role: 'helper', weight: 0.2 }
      : { path, line, name, role: 'test', weight: 1 };
  });
}

/** Many failures share frames. Each place counts once, and the places of one role in one file share a weight. */
function merged(starts: Start[]): Start[] {
  const keyOf = ({ path, line, name, role }: Start) => [path, line, name, role].join(':');
  const keys = starts.map(keyOf);
  const places = starts.filter((start, at) => keys.indexOf(keyOf(start)) === at).slice(0, MOST.starts);
  return places.map((start) => {
    const peers = places.filter(({ path, role }) => path === start.path && role === start.role).length;
    return { ...start, weight: start.weight / (start.role === 'trace' ? Math.sqrt(peers) : peers) };
  });
}

/** The places in the repository that a failure points to. */
export async function findStarts(
  hub: Pick<Hub<'list_dir'>, 'call'>,
  failure: Failure,
  rev?: string,
): Promise<Start[]> {
  const { frames, tests, lines } = failure;
  const framed = unique(frames.map(({ file }) => stemOf(file)));
  const owners = unique([
    ...tests.map(({ owner }) => owner),
    ...framed.filter((stem) => isTestPath(`${stem}.x`)),
  ]);
  const compounds = unique(tests.flatMap(({ name = '' }) => runsOf(name))).filter(
    (run) => partsOf(run).length > 1,
  );
  const tokens = unique(tokensOf(lines.join('\n'))).slice(0, MOST.tokens);
  const paths = await filesNamed(
    hub,
    [...owners, ...framed, ...owners.flatMap(runsOf), ...compounds, ...tokens],
    rev,
  );
  const byName = new Map<string, string[]>();
  for (const path of paths) {
    const name = stemOf(path).toLowerCase();
    byName.set(name, [...(byName.get(name) ?? []), path]);
  }
  const called = (name: string) => byName.get(name.toLowerCase()) ?? [];
  const sourcesCalled = (name: string) => called(name).filter(isProductCode);

  const starts = frameStarts(locateFrames(frames, paths), failure);
  for (const { owner, name, line } of tests) {
    for (const path of closest(called(owner).filter(isSource), line))
      if (
        !starts.some(
          (start) => start.path === path && start.role === 'test' && (!name || start.name === name),
        )
      )
        starts.push({ path, name, role: 'test', weight: 1 });
  }

  const testFiles = starts
    .filter(({ role }) => role === 'test')
    .map(({ path }) => ({ owner: stemOf(path), line: path }));
  for (const { owner, line } of [...testFiles, ...tests]) {
    const runs = runsOf(owner);
    const run = runs.find((each) => sourcesCalled(each).length > 0) ?? '';
    const weight = run.length / (runs[0]?.length ?? 1);
    for (const path of closest(sourcesCalled(run), line)) starts.push({ path, role: 'subject', weight });
  }

  const text = lines.join('\n');
  const isNamed = (path: string) =>
    text.includes(nameOf(path)) || (isSource(path) && partsOf(stemOf(path)).length > 1);
  const named = [...compounds, ...tokens].flatMap((name) => closest(called(name).filter(isNamed), text));
  for (const path of unique(named).slice(0, MOST.named)) {
    if (isProse(path) || starts.some((start) => start.path === path)) continue;
    starts.push({ path, role: 'named', weight: /(Exception|Error)$/.test(stemOf(path)) ? 0.05 : 0.4 });
  }
  return merged(starts);
}
