import { CircleCheck, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { PAGES } from '../../../schemas/api/pages.ts';
import type { TestRun, TestRuns } from '../../../schemas/api/test-runs.ts';
import { counted } from '../../../text/wording.ts';
import { useApi } from '../../api/queries.ts';
import { buildName, CommitLink } from '../../parts/build-names.tsx';
import { Figure } from '../../parts/figure.tsx';
import { Filter, useFilter } from '../../parts/filters.tsx';
import { compact } from '../../parts/format.ts';
import { Lamp, Tag, When } from '../../parts/marks.tsx';
import { PageHeader, Table } from '../../parts/page.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import type { ProjectTest } from '../../parts/test-link.tsx';
import { traceUrl } from '../../parts/vocabulary.ts';
import { lineOf, remarkOn, TEST_OUTCOMES } from './outcomes.ts';
import { TestQuarantine } from './quarantine.tsx';
import { Strips } from './strips.tsx';

const MOST_RUNS = '1000';

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 }).format;

function Figures({ history: { counts, flakes, results } }: { history: TestRuns }) {
  const { passed, retried, failed } = counts;
  const ran = passed + retried + failed;
  const share = (count: number) => (ran > 0 ? `${percent(count / ran)} of its runs` : 'It has no runs');
  return (
    <dl className="figures">
      <Figure label="Runs" value={compact(ran)} note={`In the newest ${counted(results, 'test result')}`} />
      <Figure label="Failed" value={compact(failed)} note={share(failed)} />
      <Figure label="Passed on a retry" value={compact(retried)} note={share(retried)} />
      <Figure label="Flakes" value={compact(flakes)} note="In the last 30 days, with retries" />
    </dl>
  );
}

function Row({ run, project }: { run: TestRun; project?: string }) {
  const { label, tone } = TEST_OUTCOMES[run.outcome];
  return (
    <tr>
      <td className="main">
        <Link to={traceUrl(run.trace_id)}>{buildName(run)}</Link>{' '}
        {(run.attempt ?? 1) > 1 && <Tag>attempt {run.attempt}</Tag>}
        <p className="muted">{remarkOn(run)}</p>
      </td>
      <td>
        <Lamp tone={tone}>{label}</Lamp>
      </td>
      <td>
        <CommitLink commit={run.commit} project={project} />
      </td>
      <td className="muted clipped">{lineOf(run)}</td>
      <td className="muted">
        <When time={run.time} />
      </td>
    </tr>
  );
}

const Nothing = ({ hasRun }: { hasRun: boolean }) =>
  hasRun ? (
    <Empty title="It has not failed" Icon={CircleCheck}>
      None of the project's recent builds has a failure of this test.
    </Empty>
  ) : (
    <Empty title="No recent build ran this test" Icon={SearchX}>
      A test's history is opened from a build in which it failed, or from the{' '}
      <Link to={PAGES.flakyTests}>flaky tests</Link>.
    </Empty>
  );

function History({ test, history, isWhole }: { test: ProjectTest; history: TestRuns; isWhole: boolean }) {
  const { counts, runs, total, has_gate } = history;
  const [limit, setLimit] = useFilter('limit');
  const hasRun = total > 0 || counts.passed + counts.unlisted > 0;
  return (
    <>
      {hasRun && <Figures history={history} />}
      {has_gate && <TestQuarantine test={test} hasFailed={counts.failed + counts.retried > 0} />}
      {isWhole && total > 0 && <Strips runs={runs} />}
      {total === 0 ? (
        <Nothing hasRun={hasRun} />
      ) : (
        <div className="card flush">
          <Table columns={['Build', 'Outcome', 'Commit', 'Branch', 'When']}>
            {runs.map((run) => (
              <Row key={run.trace_id} run={run} project={test.project} />
            ))}
          </Table>
        </div>
      )}
      {total > runs.length && (
        <div className="row muted">
          These are the newest {runs.length} of {counted(total, 'build')}.
          {limit !== MOST_RUNS && (
            <button type="button" onClick={() => setLimit(MOST_RUNS)}>
              Show more
            </button>
          )}
        </div>
      )}
    </>
  );
}

export function TestHistory() {
  const [[project], [class_name], [name]] = [
    useFilter('project'),
    useFilter('class_name'),
    useFilter('name'),
  ];
  const [[only], [limit]] = [useFilter('only'), useFilter('limit')];
  const test = { project, class_name, name };
  const history = useApi<TestRuns>('/api/test-runs', { ...test, only, limit }, { everyMs: 30_000 });
  const lead = (
    <div className="row">
      {project && <Tag>{project}</Tag>}
      {class_name}
    </div>
  );
  return (
    <>
      <PageHeader title={name || class_name || "A test's history"} lead={lead}>
        <Filter name="only" none="All builds" options={[['failures', 'Failures and retries']]} />
      </PageHeader>
      <Loaded query={history}>{(data) => <History test={test} history={data} isWhole={!only} />}</Loaded>
    </>
  );
}
