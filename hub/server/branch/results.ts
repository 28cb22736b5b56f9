import { LRUCache } from 'lru-cache';
import type { BuildFailure } from '../../../schemas/api/branch.ts';
import { isAskedFor } from '../../../schemas/asked-for.ts';
import type { TestResultEvent } from '../../../schemas/events.ts';
import { JUDGE, PROOF_ROUTE } from '../../../schemas/proof.ts';
import { ofKind } from '../../../schemas/records.ts';
import type { Report } from '../../../schemas/report.ts';
import type { Index } from '../../store/index/index.ts';
import type { IndexedTrace } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { fullestEventIn } from '../../store/journal/run-record.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';

interface Parts {
  index: Index;
  journal: Journal;
}

/** One notification or upload of a build, with no more than a viewer may read. */
export interface Result
  extends Pick<TestResultEvent, 'trace_id' | 'project' | 'refs' | 'from_fork' | 'title'> {
  sequence: number;
  state: TestResultEvent['result'];
  verdict?: string;
  /** A report that repeats another's is not the one to lead to. */
  isAnswered: boolean;
  failures: BuildFailure[];
}

const RESULTS_KEPT = 5000;

/** The first finding is about the report's first cause, as are its title, its excerpt and any proof. */
function failuresOf(event: TestResultEvent, report: Report, proof: Report | undefined): BuildFailure[] {
  const { trace_id, merge_commit: commit, refs } = event;
  const { target_branch, base_commit } = refs.pull_request ?? {};
  const merge = commit || refs.pull_request ? { commit, target_branch, base_commit } : undefined;
  const excerpt = report.evidence.find(({ origin, code }) => origin === 'log' && code)?.code;
  return report.findings.flatMap(({ file, line, ...finding }, place) => {
    if (!file || !line || finding.origin === 'model') return [];
    const failure = { trace_id, file, line, merge };
    if (place > 0)
      return { ...failure, severity: finding.severity, verdict: finding.rule, message: finding.message };
    const { severity, message } = proof?.findings[0] ?? finding;
    const { title, verdict } = proof ?? report;
    return { ...failure, severity, verdict, message: [title, message, excerpt].filter(Boolean).join('\n') };
  });
}

/** Editors ask about the same builds again and again, and an event can be megabytes long. */
export class Results {
  readonly #known = new LRUCache<string, { result?: Result }>({ max: RESULTS_KEPT });

  constructor(private readonly parts: Parts) {}

  async of(traces: IndexedTrace[]): Promise<Result[]> {
    const { index } = this.parts;
    const results: Result[] = [];
    for (const trace of traces.filter((each) => index.traces.outcomeOf(each.trace) !== 'erased')) {
      const key = `${trace.trace} ${index.messages.ofTrace(trace.trace).length}`;
      const known = this.#known.get(key) ?? { result: await this.#read(trace) };
      this.#known.set(key, known);
      if (known.result) results.push(known.result);
    }
    return results;
  }

  async #read({ trace, sequence }: IndexedTrace): Promise<Result | undefined> {
    const records =
      (await unlessDamaged(this.parts.journal.read(trace, ['event', 'dispatch', 'report']))) ?? [];
    const event = fullestEventIn(records);
    if (event?.type !== 'test_result' || isAskedFor(event)) return undefined;

    const reports = ofKind(records, 'report');
    const report = reports.find(({ agent }) => agent === JUDGE)?.report;
    const proof = reports.find(
      ({ route, report }) => route === PROOF_ROUTE && report.verdict !== 'unproved',
    )?.report;
    const { trace_id, project, refs, from_fork, result, tests } = event;
    const state = result === 'passed' && tests?.failed ? 'failed' : result;
    const { title, verdict } = (state === 'failed' && (proof ?? report)) || { title: event.title };
    return {
      ...{ trace_id, project, refs, from_fork, sequence, state, title, verdict },
      isAnswered: !!report && !report.silent,
      failures: report && state === 'failed' ? failuresOf(event, report, proof) : [],
    };
  }
}
