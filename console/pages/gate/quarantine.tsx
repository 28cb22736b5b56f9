import { ShieldCheck } from 'lucide-react';
import { Link } from 'react-router';
import type { QuarantinedTest } from '../../../schemas/api/gate.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import { counted } from '../../../text/wording.ts';
import { useApi } from '../../api/queries.ts';
import { useFilter } from '../../parts/filters.tsx';
import { Card, Table } from '../../parts/page.tsx';
import { Grounds, QuarantineState } from '../../parts/quarantine.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { TestLink } from '../../parts/test-link.tsx';

const Tests = ({ title, tests }: { title: string; tests: QuarantinedTest[] }) =>
  tests.length > 0 && (
    <Card title={title} aside={counted(tests.length, 'test')}>
      <div className="tall-rows">
        <Table columns={['Test', 'Project', 'State']}>
          {tests.map((test) => (
            <tr key={test.project + test.id}>
              <td className="main">
                <TestLink test={test} />
                <Grounds test={test} />
              </td>
              <td className="muted">{test.project}</td>
              <td>
                <QuarantineState test={test} />
              </td>
            </tr>
          ))}
        </Table>
      </div>
    </Card>
  );

export function Quarantine() {
  const [project] = useFilter('project');
  const list = useApi<{ tests: QuarantinedTest[] }>('/api/quarantine', { project }, { everyMs: 30_000 });
  return (
    <Loaded query={list}>
      {({ tests }) => {
        const newestFirst = tests.toSorted((a, b) => b.since.localeCompare(a.since));
        const held = newestFirst.filter(({ ended }) => !ended);
        return (
          <>
            {held.length === 0 && (
              <Empty title="No test is in quarantine" Icon={ShieldCheck}>
                A test in quarantine still runs, but does not block merges. A developer puts it there from its
                history: see the <Link to={PAGES.flakyTests}>flaky tests</Link>.
              </Empty>
            )}
            <Tests title="In quarantine" tests={held} />
            <Tests title="Ended in the last 30 days" tests={newestFirst.filter(({ ended }) => ended)} />
          </>
        );
      }}
    </Loaded>
  );
}
