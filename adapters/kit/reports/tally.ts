import type { ClassOutcomes, TestCase, TestReport } from '../../../schemas/test-report.ts';
import { clip } from '../../../text/wording.ts';
import { endOf, plainOutput } from './console.ts';

const MOST_LISTED = 200;
const LONGEST = { name: 500, message: 1000, details: 6000, output: 2000 };

export type Outcome = 'passed' | 'failed' | 'skipped' | 'flaky';

export type TestName = Pick<TestCase, 'class_name' | 'name'>;

const tidy = (text = '') => plainOutput(text).trim() || undefined;

/** Java names the cause at the top of a trace and Python at the bottom, so the middle goes. */
const bothEnds = (text: string, limit: number) =>
  text.length <= limit ? text : `${clip(text, limit / 2 - 1)}\n${endOf(text, limit / 2)}`;

function keptOutput(output: string | undefined): string | undefined {
  const text = tidy(output);
  return text && endOf(text, LONGEST.output);
}

const keptName = (name: string) => clip(tidy(name) ?? '', LONGEST.name);

function bounded(test: TestCase): TestCase {
  const [file, message, details] = [test.file, test.message, test.details].map(tidy);
  return {
    ...test,
    class_name: keptName(test.class_name),
    name: keptName(test.name),
    file: file && clip(file, LONGEST.name),
    message: message && clip(message, LONGEST.message),
    details: details && bothEnds(details, LONGEST.details),
    output: keptOutput(test.output),
  };
}

/** Counts every test exactly, and keeps a bounded amount about those that need attention. */
export class Tally {
  readonly report: Required<TestReport> = {
    total: 0,
    failed: 0,
    skipped: 0,
    failures: [],
    flaky: [],
    outcomes: [],
  };
  readonly #classes = new Map<string, ClassOutcomes>();

  /** `describe` is called only for a test that gets listed, and that entry is returned. */
  count(test: TestName, outcome: Outcome, describe: () => TestCase): TestCase | undefined {
    this.#classOf(test)[outcome === 'flaky' ? 'passed' : outcome].push(keptName(test.name));
    this.report.total++;
    if (outcome === 'failed' || outcome === 'skipped') this.report[outcome]++;
    if (outcome === 'failed') return this.list('failures', describe);
    return outcome === 'flaky' ? this.list('flaky', describe) : undefined;
  }

  #classOf({ class_name }: TestName): ClassOutcomes {
    const known = this.#classes.get(class_name);
    if (known) return known;
    const added = { class_name: keptName(class_name), passed: [], failed: [], skipped: [] };
    this.#classes.set(class_name, added);
    this.report.outcomes.push(added);
    return added;
  }

  list(kind: 'failures' | 'flaky', describe: () => TestCase): TestCase | undefined {
    if (this.report[kind].length >= MOST_LISTED) return undefined;
    const test = bounded(describe());
    this.report[kind].push(test);
    return test;
  }
}

export function mergeReports(reports: TestReport[]): TestReport {
  const sum = (count: 'total' | 'failed' | 'skipped') => reports.reduce((all, each) => all + each[count], 0);
  const join = (kind: 'failures' | 'flaky') => reports.flatMap((each) => each[kind]).slice(0, MOST_LISTED);
  return {
    total: sum('total'),
    failed: sum('failed'),
    skipped: sum('skipped'),
    failures: join('failures'),
    flaky: join('flaky'),
    outcomes: reports.every((each) => each.outcomes)
      ? reports.flatMap((each) => each.outcomes ?? [])
      : undefined,
  };
}
