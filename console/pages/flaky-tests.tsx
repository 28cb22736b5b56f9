import { CircleCheck } from 'lucide-react';
import { Link } from 'react-router';
import type { FlakyTest, FlakyTests as Ranking } from '../../schemas/api/console.ts';
import { counted } from '../../text/wording.ts';
import { useApi } from '../api/queries.ts';
import { ProjectFilter, useFilter } from '../parts/filters.tsx';
import { When } from '../parts/marks.tsx';
import { Meter } from '../parts/meter.tsx';
import { PageHeader, Table } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { TestLink } from '../parts/test-link.tsx';
import { traceUrl } from '../parts/vocabulary.ts';

const flakesOf = (test: FlakyTest) => test.retried + test.contradicted + test.came_and_went;

function Row({ test, most }: { test: FlakyTest; most: number }) {
  const signs = [
    test.retried > 0 && `${test.retried}× passed on a retry`,
    test.contradicted > 0 && `${test.contradicted}× failed on code that also passed`,
    test.came_and_went > 0 && `${test.came_and_went}× failed between two passes`,
  ];
  return (
    <tr>
      <td className="main">
        <TestLink test={test} />
      </td>
      <td className="muted">{test.project}</td>
      <td>
        <Meter tone="warn" share={flakesOf(test) / most} />
        {signs.filter(Boolean).join(', ')}
      </td>
      <td>
        <Link to={traceUrl(test.last.trace_id)}>
          <When time={test.last.time} />
        </Link>
      </td>
    </tr>
  );
}

export function FlakyTests() {
  const [project] = useFilter('project');
  const ranking = useApi<Ranking>('/api/flaky-tests', { project }, { everyMs: 30_000 });
  const results = ranking.data?.results;
  const lead = `Flakiest first, among the newest ${results ? counted(results, 'test result') : 'test results'}.`;
  return (
    <>
      <PageHeader title="Flaky tests" lead={lead}>
        <ProjectFilter />
      </PageHeader>
      <Loaded query={ranking}>
        {({ tests }) =>
          tests.length === 0 ? (
            <Empty title="No flaky tests" Icon={CircleCheck}>
              A test is listed once it passes on a retry, passes and fails on the same code, or twice fails
              between two passes.
            </Empty>
          ) : (
            <div className="card flush">
              <Table columns={['Test', 'Project', 'Flakes', 'Last seen']}>
                {tests.map((test) => (
                  <Row
                    key={[test.project, test.class_name, test.name].join('\n')}
                    test={test}
                    most={Math.max(...tests.map(flakesOf))}
                  />
                ))}
              </Table>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
