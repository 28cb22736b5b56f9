import type { TestCase } from '../../schemas/test-report.ts';
import { counted } from '../../text/wording.ts';
import { CUES } from '../analysis/log/cues.ts';
import { type Frame, parseFrames } from '../analysis/stack-trace.ts';
import { isTestPath, type LocatedFrame } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { type Cause, isOpen, type Judgement, VERDICTS } from './cause.ts';
import { touchedFile } from './change.ts';
import { type Context, locate } from './context.ts';
import { excerptOf } from './excerpt.ts';
import { failureText, groupBy, headline, withoutValues } from './failure.ts';
import { code, testId, testName } from './names.ts';
import { usesChange } from './reach.ts';
import { type Failure, judgeFailure, NO_PAST, turnsOnUse } from './verdicts.ts';

const FRAMES_PER_TEST = 40;
const MOST_LOOKS_AT_REACH = 3;

function framesOf(test: TestCase): Frame[] {
  const declared = test.file ? [{ file: test.file.replaceAll('\\', '/'), line: test.line, at: 0 }] : [];
  return [...parseFrames(failureText(test)).slice(0, FRAMES_PER_TEST), ...declared];
}

/** Each test's frames in the repository, with one question to the hub for them all. */
async function locateAll(tests: TestCase[], hub: Hub): Promise<LocatedFrame[][]> {
  const frames = tests.map(framesOf);
  const distinct = new Map(frames.flat().map((frame) => [frame.file, { ...frame, line: 1 }]));
  const places = new Map((await locate([...distinct.values()], hub)).map((place) => [place.file, place]));
  return frames.map((own) =>
    own.flatMap((frame) => {
      const place = places.get(frame.file);
      // A place loses its line when it is the source of compiled code.
      return place ? { ...frame, path: place.path, line: place.line && frame.line } : [];
    }),
  );
}

/** One exception from one place is one cause, whichever tests met it. An assertion belongs to its own test file. */
function signature(test: TestCase, frames: LocatedFrame[]): string {
  const message = headline(test);
  const thrownIn = frames.find(({ path }) => !isTestPath(path))?.path;
  const assertedIn = CUES.assertion.test(message) ? (frames[0]?.path ?? '') : '';
  return `${thrownIn ?? assertedIn}\n${withoutValues(message)}`;
}

/** In Go, a test fails along with its subtest, and has nothing of its own to say. */
function withoutParents(tests: TestCase[]): TestCase[] {
  const parents = new Set(
    tests.filter(({ name }) => name.includes('/')).map((test) => testId(test).replace(/\/[^/]*$/, '')),
  );
  return tests.filter((test) => !parents.has(testId(test)));
}

/** A report that was cut short cannot clear the change of the failures that it leaves out. */
function unlisted(count: number): Cause {
  const why = `The report was too long to list ${counted(count, 'more failed test')}.`;
  return { verdict: 'unknown', why, tests: [], text: '', excerpt: { title: '', text: '' }, frames: [] };
}

interface Examined {
  failure: Failure;
  frames: LocatedFrame[];
  /** Its verdict turns on whether it uses the change, and no looks were left to find out. */
  isUnexamined: boolean;
}

/** Gathers what `judge` needs to know of each of these tests. */
export async function examineTests(
  tests: TestCase[],
  context: Context,
  hub: Hub,
  { looks, judge }: { looks: number; judge(failure: Failure): Judgement },
): Promise<Examined[]> {
  const located = await locateAll(tests, hub);
  const examined: Examined[] = [];
  for (const [index, test] of tests.entries()) {
    const frames = located[index] ?? [];
    const files = [...frames.map(({ path }) => path), `${test.class_name.split('.').at(-1)}.class`];
    const past = context.past?.failures[context.event.tests?.failures.indexOf(test) ?? -1] ?? NO_PAST;
    const failure: Failure = { test, past, touched: touchedFile(context.change, files) };
    const matters = turnsOnUse(failure, judge);
    const isUnexamined = matters && looks-- <= 0;
    if (matters && !isUnexamined) failure.usesChange = await usesChange(frames, context.change, hub);
    examined.push({ failure, frames, isUnexamined });
  }
  return examined;
}

/** The failed tests, grouped by cause. The most pressing comes first. */
export async function testCauses(context: Context, hub: Hub): Promise<Cause[]> {
  const { failures = [], failed = 0 } = context.event.tests ?? {};
  const judge = (failure: Failure) => judgeFailure(failure, context);
  const examined = await examineTests(withoutParents(failures), context, hub, {
    looks: MOST_LOOKS_AT_REACH,
    judge,
  });
  const judged = examined.map(({ failure, frames }) => ({ test: failure.test, frames, ...judge(failure) }));

  const causes = groupBy(judged, ({ verdict, test, frames }) => `${verdict}\n${signature(test, frames)}`).map(
    (group): Cause => {
      const [{ test, ...first }] = group;
      return {
        ...first,
        tests: group.map((each) => each.test),
        text: `${test.class_name} ${test.name}\n${failureText(test)}`,
        excerpt: {
          title: code(testName(test)),
          text: excerptOf(
            test,
            first.frames.some(({ line }) => line),
          ),
        },
      };
    },
  );
  if (causes.length > 0 && failed > failures.length && !causes.some(isOpen))
    causes.push(unlisted(failed - failures.length));
  return causes.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
}
