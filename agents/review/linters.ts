import type { ReviewCodeEvent } from '../../schemas/events.ts';
import type { Finding } from '../../schemas/report.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import { stemOf } from '../../text/paths.ts';
import type { Gap } from '../analysis/review/index.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { type Renaming, renamed, renamingFor } from './lint-paths.ts';

type Run = ToolResult<'review_context'>['lint_runs'][number];

/** As many as `list_dir` takes, and far more than it needs to tell where a linter ran. */
const MOST_NAMES = 2000;
const LONGEST_NAME = 255;
/** Each costs a call to the hub. */
const MOST_COMPARED = 100;

/** What one run says of one file. */
interface FileReport {
  run: Run;
  findings: Finding[];
  isUnread?: boolean;
}

const filesOf = ({ results, unread }: Run) => new Set([...results.map(({ file }) => file), ...unread]);

const gap = (file: string, reason: string): Gap => ({ file, reason, isUnread: false });

/** The results that teams' own linters have uploaded for a commit, by the repository's paths. */
export class Linters {
  /** Of whole runs. */
  readonly gaps: Gap[] = [];
  /** Those whose results could be used. */
  readonly names = new Set<string>();
  readonly #byPath = new Map<string, FileReport[]>();
  #compared = 0;

  private constructor(
    private readonly event: ReviewCodeEvent,
    private readonly hub: Hub,
  ) {}

  static async of(runs: Run[], event: ReviewCodeEvent, hub: Hub): Promise<Linters> {
    const linters = new Linters(event, hub);
    const stems = (run: Run) => [...filesOf(run)].slice(0, MOST_NAMES / runs.length).map(stemOf);
    const names = [...new Set(runs.flatMap(stems))].filter(
      ({ length }) => length > 0 && length <= LONGEST_NAME,
    );
    const listing =
      names.length > 0
        ? await unlessRefused(hub.call('list_dir', { recursive: true, names, limit: 20_000 }))
        : undefined;

    for (const run of runs) {
      const files = filesOf(run);
      const renaming = renamingFor(files, listing?.paths ?? [], run.folder);
      if (renaming) linters.#take(run, renaming);
      if (run.has_failed) linters.gaps.push(gap(run.linter, 'it did not finish'));
      else if (renaming || files.size === 0) linters.names.add(run.linter);
      else
        linters.gaps.push(
          gap(run.linter, 'its files could not be told in the repository; upload it with `folder`'),
        );
    }
    return linters;
  }

  /** All that they found in a file, and what they could not check there. */
  async on(path: string): Promise<{ findings: Finding[]; gaps: Gap[] }> {
    const reports = this.#byPath.get(path) ?? [];
    const hasMoved = reports.some(({ run }) => run.is_of_merge) && (await this.#mayDifferInMerge(path));
    const findings = new Map<string, Finding>();
    const gaps: Gap[] = [];
    for (const { run, isUnread, findings: found } of reports) {
      if (isUnread) gaps.push(gap(path, `${run.linter} could not read it`));
      else if (run.is_of_merge && hasMoved)
        gaps.push(
          gap(path, `${run.linter} saw it merged with the target's changes, so its line numbers do not hold`),
        );
      // The jobs of a matrix all find the same.
      else for (const finding of found) findings.set(`${finding.line} ${finding.message}`, finding);
    }
    return { findings: [...findings.values()], gaps };
  }

  #take(run: Run, renaming: Renaming): void {
    const reportOn = (path: string): FileReport => {
      const reports = this.#byPath.get(path) ?? [];
      const last = reports.at(-1);
      if (last?.run === run) return last;
      const report = { run, findings: [] };
      this.#byPath.set(path, [...reports, report]);
      return report;
    };
    for (const { file: given, message, rule, ...rest } of run.results) {
      const file = renamed(given, renaming);
      if (file === undefined) continue;
      // Strangers may read it, and the build machine's folders are not their business.
      const text = renaming.strip.length > 1 ? message.replaceAll(renaming.strip, renaming.add) : message;
      const source = rule ? `${run.linter} \`${rule}\`` : run.linter;
      reportOn(file).findings.push({
        ...rest,
        file,
        rule: rule ?? run.linter,
        message: `${text} (${source})`,
        origin: 'repository',
      });
    }
    for (const file of run.unread.flatMap((each) => renamed(each, renaming) ?? []))
      reportOn(file).isUnread = true;
  }

  async #mayDifferInMerge(path: string): Promise<boolean> {
    const { commit, pull_request } = this.event.refs;
    if (this.#compared++ >= MOST_COMPARED) return true;
    const args = { rev: pull_request?.target_branch ?? 'HEAD', base: commit, paths: [path], context: 0 };
    const answer = await unlessRefused(this.hub.call('git_diff', args));
    return answer?.diff !== '' || answer.omitted.length > 0;
  }
}
