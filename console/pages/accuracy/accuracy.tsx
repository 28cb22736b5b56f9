import { Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Counts, Figure, Accuracy as Figures } from '../../../schemas/api/accuracy.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import { shareRight, sumsBy } from '../../../text/accuracy.ts';
import { counted } from '../../../text/wording.ts';
import { useApi } from '../../api/queries.ts';
import { GRADES, verdictLabel } from '../../parts/grade.tsx';
import { Card, PageHeader, Table } from '../../parts/page.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { entriesOf } from '../../parts/vocabulary.ts';
import { linkTo, ScopeFilters, useScope } from './scope.tsx';

const COLUMNS = ['', 'Right', 'Wrong', 'Unknown', 'Right when known'];

/** Each count leads to its cases. */
function Row({ sum, children }: { sum: Counts & Partial<Figure>; children: ReactNode }) {
  const { right, wrong, unknown, ...facets } = sum;
  const scope = { ...useScope(), ...facets };
  // No filter picks out the events of no project.
  const hasCases = !('project' in facets) || facets.project !== undefined;
  return (
    <tr>
      <td className="main">{children}</td>
      <td>
        <div className="grade-bar" aria-hidden>
          {entriesOf(GRADES).map(
            ([grade, { tone }]) =>
              sum[grade] > 0 && <span key={grade} className={tone} style={{ flexGrow: sum[grade] }} />,
          )}
        </div>
      </td>
      {entriesOf(GRADES).map(([grade]) => (
        <td key={grade} className="amount" data-of={grade}>
          {sum[grade] > 0 && hasCases ? (
            <Link to={linkTo(PAGES.cases, { ...scope, grade })} aria-label={`${sum[grade]} ${grade}`}>
              {sum[grade].toLocaleString('en')}
            </Link>
          ) : (
            <span className="muted">{sum[grade].toLocaleString('en')}</span>
          )}
        </td>
      ))}
      <td className="end">{shareRight({ right, wrong, unknown })}</td>
    </tr>
  );
}

const Sums = ({ figures }: { figures: Figure[] }) => (
  <div className="stack accuracy">
    <Card title="By agent and verdict">
      <Table columns={['Agent', ...COLUMNS]}>
        {sumsBy(figures, ['agent']).flatMap((all) => [
          <Row key={all.agent} sum={all}>
            <strong>{all.agent}</strong>
          </Row>,
          ...sumsBy(
            figures.filter(({ agent }) => agent === all.agent),
            ['agent', 'verdict'],
          ).map((sum) => (
            <Row key={`${sum.agent} ${sum.verdict}`} sum={sum}>
              <span className="verdict">{verdictLabel(sum.verdict)}</span>
            </Row>
          )),
        ])}
      </Table>
    </Card>
    <Card title="By project">
      <Table columns={['Project', ...COLUMNS]}>
        {sumsBy(figures, ['project']).map((sum) => (
          <Row key={sum.project ?? ''} sum={sum}>
            {sum.project ?? <span className="muted">No project</span>}
          </Row>
        ))}
      </Table>
    </Card>
  </div>
);

export function Accuracy() {
  const accuracy = useApi<Figures>('/api/accuracy', useScope(), { everyMs: 10_000 });
  const unread = accuracy.data?.unread;
  return (
    <>
      <PageHeader
        title="Accuracy"
        lead="Answers as people marked them, or as later events showed them to be."
      >
        <ScopeFilters />
      </PageHeader>
      {!!unread && (
        <p className="notice quiet">Still to be read and counted: {counted(unread, 'older report')}.</p>
      )}
      <Loaded query={accuracy}>
        {({ figures }) =>
          figures.length === 0 ? (
            <Empty title="No answers in this period" Icon={Target}>
              Mark an answer on its trace, or with <code>/signalbox right</code> or{' '}
              <code>/signalbox wrong</code> in its thread. Reruns, proofs, reverts and rollbacks score it too.
            </Empty>
          ) : (
            <Sums figures={figures} />
          )
        }
      </Loaded>
    </>
  );
}
