import type { TestCase } from '../../schemas/test-report.ts';
import { clipMiddle } from '../analysis/log/clean.ts';
import { type Explanation, explainLog } from '../analysis/log/index.ts';
import { manifestBehind } from '../analysis/log/manifests.ts';
import type { Quote } from '../analysis/log/passage.ts';
import { has, type Row } from '../analysis/log/rows.ts';
import { isBreak } from '../analysis/log/trouble.ts';
import { parseFrames } from '../analysis/stack-trace.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import { type Cause, type Judgement, VERDICTS } from './cause.ts';
import { touchedFile } from './change.ts';
import { type Context, locate } from './context.ts';
import { code } from './names.ts';
import { asKnown, becauseTouched, passedOnSameCode, targetName, unlessDocumentation } from './verdicts.ts';

const EXCERPT_CHARS = 300;
const MOST_LOGS = 8;
const BUILD_SET_UP =
  /(?:^|\/)(?:Jenkinsfile|\.gitlab-ci\.yml|\.git(?:hub|ea)\/(?:workflows|actions)\/|Dockerfile|(?:docker-)?compose\.ya?ml|\.gitmodules|\.npmrc|settings\.xml|pip\.conf)/;
const NO_SUCH_HOST = /ENOTFOUND|ECONNREFUSED|connection refused|resolve host|UnknownHost/i;

interface Log {
  text: string;
  title: string;
}

/** A build that failed because its children did says only that, so their logs stand for it. */
export async function readLogs({ event, details }: Context, hub: Hub): Promise<[Log, ...Log[]]> {
  const logs: Log[] = [];
  for (const [child, { job, number }] of (details?.failed_children ?? []).slice(0, MOST_LOGS).entries()) {
    const log = await tryCall(hub, 'build_log', { child });
    if (log) logs.push({ text: log.text, title: `From the log of ${code(job)}, build ${number}` });
  }
  const [first, ...others] = logs;
  if (first) return [first, ...others];
  const own = await tryCall(hub, 'build_log', {});
  return [{ text: own?.text ?? event.log ?? '', title: 'From the log' }];
}

/** A known text that the build got past, only to break on something else, is not the cause. */
function knownCauseIn(log: string, { lines }: Explanation, { knownCauses }: Context): Judgement | undefined {
  const lastBreak = lines.findLast(isBreak)?.number ?? 0;
  let from = 0;
  for (let line = 1; line < lastBreak; line++) from = log.indexOf('\n', from) + 1;
  const cause = knownCauses.find(
    ({ contains, verdict }) =>
      log.includes(contains, from) ||
      lines.some((line) => line.text.includes(contains) && (verdict === 'new' || isBreak(line))),
  );
  return cause && asKnown(cause);
}

function againstEarlierBuilds({ lines, message }: Explanation, context: Context): Judgement {
  const { change, past } = context;
  const { latest = [], base = [] } = past?.target ?? {};
  const red = latest.find(({ passed }) => !passed);
  const branch = targetName(context);
  if (red)
    return {
      verdict: 'unknown',
      why: `${branch} is failing too (build ${red.number}), perhaps for the same reason.`,
    };
  const redBase = base.find(({ passed }) => !passed);
  if (redBase)
    return {
      verdict: 'unknown',
      why: `${branch} was failing where this branch left it (build ${redBase.number}), and passes now: rebase.`,
    };
  if (message.some(isBreak)) {
    if (latest[0])
      return {
        verdict: 'new',
        why: `A compiler or a test reports an error, and ${branch} passes (build ${latest[0].number}).`,
      };
    if (change.after && change.lastGreen)
      return {
        verdict: 'new',
        why: `A compiler or a test reports an error, and build ${change.lastGreen.number} passed.`,
      };
  }
  const why =
    lines.length > 0
      ? 'Nothing in the log ties the failure to this change.'
      : 'No failed test is named, and there is no log to read.';
  return { verdict: 'unknown', why };
}

function troubleOf({ trouble }: Explanation, { change }: Context): Judgement | undefined {
  if (!trouble) return undefined;
  // A mistyped host or image fails just as one that is down.
  const manifest = NO_SUCH_HOST.test(trouble.text) ? manifestBehind(trouble, change.paths) : undefined;
  const setUp =
    trouble.nature === 'passing' && (change.paths.find((path) => BUILD_SET_UP.test(path)) ?? manifest);
  if (setUp) return { verdict: 'unknown', why: `${trouble.reason}, but this change touches ${code(setUp)}.` };
  return trouble.nature === 'unclear'
    ? {
        verdict: 'unknown',
        why: `${trouble.reason}. The code or the machine could be at fault.`,
      }
    : { verdict: 'infrastructure', why: `${trouble.reason}. A re-run will likely pass.` };
}

/** What the quoted rows say, and a changed file that the error's own message names. */
async function quote(title: string, { passage, message }: Quote, { change }: Context, hub: Hub) {
  const text = passage.map((row) => clipMiddle(row.text, EXCERPT_CHARS)).join('\n');
  const frames = await locate(parseFrames(message.map((row) => row.text).join('\n')), hub);
  const touched = touchedFile(
    change,
    frames.map(({ path }) => path),
  );
  return { touched, facts: { tests: [], text, excerpt: { title, text }, frames } };
}

async function causeIn(log: Log, context: Context, hub: Hub): Promise<Cause> {
  const explanation = await explainLog([log.text]);
  const { touched, facts } = await quote(log.title, explanation, context, hub);
  const judgement =
    knownCauseIn(log.text, explanation, context) ??
    troubleOf(explanation, context) ??
    passedOnSameCode(context.past?.same_code ?? []) ??
    becauseTouched(touched ?? manifestBehind(explanation.cause, context.change.paths)) ??
    unlessDocumentation(againstEarlierBuilds(explanation, context), context);
  return { ...judgement, ...facts, text: explanation.lines.map(({ text }) => text).join('\n') };
}

/** Why a build failed in which no test did. One job's bad luck does not excuse another's error. */
export async function logCause(context: Context, hub: Hub): Promise<Cause> {
  const [first, ...others] = await readLogs(context, hub);
  let gravest = await causeIn(first, context, hub);
  for (const log of others) {
    const cause = await causeIn(log, context, hub);
    if (VERDICTS.indexOf(cause.verdict) < VERDICTS.indexOf(gravest.verdict)) gravest = cause;
  }
  return gravest;
}

async function breakIn(log: Log, tests: TestCase[], context: Context, hub: Hub): Promise<Cause | undefined> {
  const { lines } = await explainLog([log.text]);

  const isError = (row: Row) => has(row, 'diagnostic') && !tests.some(({ name }) => row.text.includes(name));
  const at = lines.findIndex(isError);
  if (at < 0) return undefined;
  // rustc names the file on the line below.
  const rows = lines
    .slice(at, at + 2)
    .filter((row, index) => index === 0 || (!row.afterGap && row.indent > 0));
  const { touched, facts } = await quote(log.title, { passage: rows, message: rows }, context, hub);
  const judgement = becauseTouched(touched);
  return judgement && { ...judgement, ...facts };
}

/** A compiler's or linter's error in a changed file, which failed tests must not hide. */
export async function breakBesideTests(
  tests: TestCase[],
  context: Context,
  hub: Hub,
): Promise<Cause | undefined> {
  for (const log of await readLogs(context, hub)) {
    const cause = await breakIn(log, tests, context, hub);
    if (cause) return cause;
  }
  return undefined;
}
