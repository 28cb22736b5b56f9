import type { TestResultEvent } from '../../schemas/events.ts';
import type { Finding } from '../../schemas/report.ts';
import type { TestName } from '../../schemas/test-report.ts';
import { readRows } from '../analysis/log/index.ts';
import { has, type Row } from '../analysis/log/rows.ts';
import { troubleKindOf } from '../analysis/log/trouble-kinds.ts';
import { failureText } from '../triage/failure.ts';

export interface Logs {
  logs: string[];
  /** How many jobs or child builds failed. If any did, the logs are theirs. */
  children: number;
}

const OUTSIDE = 'failed outside its tests';
const CUT_SHORT = 'was cut short';

/** Maven's later modules, pytest's -x, TAP's bail-out, a crashed fork and Go's panic. */
const STOPPED_EARLY =
  / \.{2,} SKIPPED$|stopping after \d+ failures|^Bail out!|forked VM terminated|^panic: |^Finished: ABORTED/;
/** Steps that say by name that they are no test. */
const OTHER_STEP =
  /Failed to execute goal (?!\S*(?:surefire|failsafe|scalatest))|Execution failed for task '(?![^']*[Tt]est[^':]*')|coverage threshold .{0,40}not met|does not meet .{0,20}threshold|Required test coverage .{0,20}not reached/;

function obstacleIn(row: Row): string | undefined {
  if (OTHER_STEP.test(row.text)) return `${OUTSIDE}: the log shows another step failing`;
  if (has(row, 'diagnostic')) return `${OUTSIDE}: the log has a compiler's or linter's error`;
  const trouble = has(row, 'warning', 'success') ? undefined : troubleKindOf(row.text);
  const isLasting = trouble && (trouble.lasts || trouble.nature !== 'passing');
  return isLasting ? `${CUT_SHORT}: ${trouble.reason.toLowerCase()}` : undefined;
}

/** Reports join a test's name to its suite's in many ways, so its end is what a log is sure to have. */
const isIn = (log: string, { name }: TestName): boolean =>
  log.includes(name.split(/ [>›] |::/).at(-1) ?? name);

async function obstacleInLog(log: string, { tests }: TestResultEvent, failed: TestName[]) {
  const said = (tests?.failures ?? []).map((test) => `${failureText(test)}\n${test.output ?? ''}`).join('\n');
  // A short plain name, such as `total`, is in many a compiler's error too.
  const telling = failed.filter(({ name }) => !/^[a-z]{0,12}$/.test(name));
  for (const row of await readRows([log])) {
    if (STOPPED_EARLY.test(row.text)) return `${CUT_SHORT}: the log says that the run stopped early`;
    const obstacle = obstacleIn(row);
    if (obstacle && !said.includes(row.text.trim()) && !telling.some((test) => isIn(row.text, test)))
      return obstacle;
  }
  return undefined;
}

async function findObstacle(event: TestResultEvent, { logs, children }: Logs, failed: TestName[]) {
  const { result, tests, series } = event;
  if (event.is_cut_short) return CUT_SHORT;
  if (result !== 'failed') return undefined;
  if (series?.part !== undefined && !tests?.failures.length) {
    // An upload of only a log may be the whole build's, whose failed tests came before.
    const repeats = !tests && failed.length > 0 && failed.every((test) => isIn(logs.join(), test));
    if (!repeats) return OUTSIDE;
  }
  const explained = logs.filter((log) => failed.some((test) => isIn(log, test)));
  if (explained.length < children) return `${OUTSIDE}: a job failed whose log names no failed test`;

  for (const log of logs) {
    const obstacle = await obstacleInLog(log, event, failed);
    if (obstacle) return obstacle;
  }
  return undefined;
}

/** What is wrong with this result besides its build's `failed` tests. The message goes after the build's name. */
export async function beyondTests(
  event: TestResultEvent,
  logs: Logs,
  failed: TestName[],
): Promise<Finding[]> {
  const message = await findObstacle(event, logs, failed);
  return message ? [{ message, rule: 'beyond_tests', severity: 'error', origin: 'repository' }] : [];
}
