import { setTimeout as sleep } from 'node:timers/promises';
import { globMatcher } from '../../../schemas/config/matching.ts';
import { Unavailable } from '../../../schemas/errors.ts';
import type { Event } from '../../../schemas/events.ts';
import { ofKind } from '../../../schemas/records.ts';
import type { CommitBuilds, CommitResult } from '../../../schemas/tools/gate.ts';
import { gateAgents } from '../../policy/routing/routes.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { type Build, wholeOf } from '../../store/test-history/build.ts';
import type { CommitHistory } from '../../store/test-history/commit.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { readResult, unlessDamaged } from '../../store/test-history/reader.ts';
import type { Agents } from '../agents/agents.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const PAUSE_MS = 50;
/** After this long a run gives up its place, which the run that it waits for may need. */
const LONGEST_WAIT_MS = 10_000;

export type Judging = (trace: string) => Promise<Pick<CommitResult, 'findings' | 'is_awaited'>>;

/** Puts names and findings, which only the journal has, to what the history knows of a commit. */
export async function describeCommit(
  { setup, journal }: { setup: Pick<Setup, 'project'>; journal: Pick<Journal, 'read'> },
  event: Event,
  { builds, awaited }: CommitHistory,
  judgingOf: Judging,
): Promise<CommitBuilds> {
  const jobOf = async ({ head }: Build) =>
    (await readResult(journal, head.trace))?.event.refs.build?.job ?? '?';
  const resultsOf = ({ parts }: Build) =>
    parts.map(async ({ trace, upload, result, counts }) => ({
      trace_id: trace,
      is_upload: upload !== undefined,
      passed: result === 'passed' && !counts?.failed,
      failed: counts?.failed ?? 0,
      ...(await judgingOf(trace)),
    }));
  const described = await Promise.all(
    builds.map(async ({ build, gaps }) => ({
      ...wholeOf(build),
      ...gaps,
      job: await jobOf(build),
      number: build.number,
      is_aborted: build.isAborted,
      results: await Promise.all(resultsOf(build)),
    })),
  );

  const required = setup.project(event.project)?.gate?.jobs;
  const expected = required ? [] : awaited;
  const sources = [...builds.flatMap(({ build }) => build.parts), ...expected.map(({ head }) => head)];
  return {
    builds: described,
    awaited_jobs: [
      ...(required ?? []).filter((glob) => !described.some(({ job }) => globMatcher([glob])(job))),
      ...(await Promise.all(expected.map(jobOf))),
    ],
    quoted: sources.map(({ trace }) => trace).filter((trace) => trace !== event.trace_id),
  };
}

/**
 * Answers `commit_builds`. The gate's runs on one commit take turns, in the order in which their events were first
 * dispatched, since from then on an event's commit is known. So the last report has seen all the others.
 */
export async function commitBuilds(
  parts: Parts,
  history: TestHistory,
  { event, base, signal }: { event: Event; base: string[]; signal: AbortSignal },
): Promise<CommitBuilds> {
  const { index, journal, agents } = parts;
  const [route] = gateAgents('test_result', agents.declarations());
  const runOf = (trace: string) =>
    index.tasks.ofTrace(trace).find((task) => task.queue === 'runs' && task.route === route);
  const turnOf = (trace: string) =>
    index.messages.ofTrace(trace).find(({ kinds }) => kinds.includes('dispatch'))?.sequence ?? Infinity;

  const judgingOf: Judging = async (trace) => {
    const state = runOf(trace)?.state;
    if (state !== 'done') return { is_awaited: state === 'pending' };
    const records = (await unlessDamaged(journal.read(trace, ['report']))) ?? [];
    const findings = ofKind(records, 'report').find((each) => each.route === route)?.report.findings;
    return { findings, is_awaited: false };
  };

  await journal.caughtUp();
  const turn = turnOf(event.trace_id);
  const isAhead = ({ trace }: { trace: string }) => turnOf(trace) < turn && runOf(trace)?.state === 'pending';
  for (const deadline = performance.now() + LONGEST_WAIT_MS; ; ) {
    // Read again after a wait, so as to know no less than the run before did.
    const found = await history.ofCommit(event, base);
    const ahead = found.builds.flatMap(({ build }) => build.parts).filter(isAhead);
    if (ahead.length === 0) return describeCommit(parts, event, found, judgingOf);
    while (ahead.some(isAhead)) {
      if (performance.now() > deadline)
        throw new Unavailable('an earlier result of this commit is still being judged');
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }
}
