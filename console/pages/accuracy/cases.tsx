import { SearchX } from 'lucide-react';
import { Link } from 'react-router';
import type { Case, Cases as List } from '../../../schemas/api/accuracy.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import { useApi } from '../../api/queries.ts';
import { Filter } from '../../parts/filters.tsx';
import { GRADES, GradeLamp, Grounds, verdictLabel } from '../../parts/grade.tsx';
import { Tag, When } from '../../parts/marks.tsx';
import { PageHeader, Table } from '../../parts/page.tsx';
import { Prose } from '../../parts/prose.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { entriesOf, traceUrl } from '../../parts/vocabulary.ts';
import { linkTo, ScopeFilters, useScope } from './scope.tsx';

const Row = ({ answer }: { answer: Case }) => (
  <tr>
    <td>
      <GradeLamp grade={answer.grade} />
    </td>
    <td className="main">
      <Link to={traceUrl(answer.trace_id)}>
        <Prose text={answer.title} />
      </Link>
      <Grounds of={answer} />
    </td>
    <td>
      {answer.agent} <Tag tone="info">{verdictLabel(answer.verdict)}</Tag>
    </td>
    <td className="muted">{answer.project}</td>
    <td className="muted end">
      <When time={answer.time} />
    </td>
  </tr>
);

export function Cases() {
  const scope = useScope();
  const { agent, verdict, since, project, before } = scope;
  const list = useApi<List>('/api/accuracy/cases', scope, { everyMs: false });
  const pageFrom = (cursor?: string) => linkTo(PAGES.cases, { ...scope, before: cursor });
  return (
    <>
      <PageHeader
        title={`Answers${agent ? ` by ${agent}` : ''}${verdict ? `: ${verdictLabel(verdict)}` : ''}`}
        lead={<Link to={linkTo(PAGES.accuracy, { since, project })}>All figures</Link>}
      >
        <Filter
          name="grade"
          none="All grades"
          options={entriesOf(GRADES).map(([grade, { label }]) => [grade, label])}
        />
        <ScopeFilters />
      </PageHeader>
      <Loaded query={list}>
        {({ cases }) =>
          cases.length === 0 ? (
            <Empty title="No such answers" Icon={SearchX}>
              Try another grade, or a longer period.
            </Empty>
          ) : (
            <div className="card flush cases">
              <Table columns={['Grade', 'Answer, and why', 'Verdict', 'Project', 'Given']}>
                {cases.map((answer) => (
                  <Row key={answer.trace_id + answer.route} answer={answer} />
                ))}
              </Table>
            </div>
          )
        }
      </Loaded>
      <div className="row">
        {before && (
          <Link className="button" to={pageFrom()}>
            Newest
          </Link>
        )}
        {list.data?.next && (
          <Link className="button" to={pageFrom(list.data.next)}>
            Older
          </Link>
        )}
      </div>
    </>
  );
}
