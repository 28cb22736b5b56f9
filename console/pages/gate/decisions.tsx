import { GitMerge } from 'lucide-react';
import { Link } from 'react-router';
import type { GateDecision, JudgedTest } from '../../../schemas/api/gate.ts';
import { counted } from '../../../text/wording.ts';
import { LIVE_MS, useApi } from '../../api/queries.ts';
import { buildName, CommitLink } from '../../parts/build-names.tsx';
import { useFilter } from '../../parts/filters.tsx';
import { keyed } from '../../parts/keyed.ts';
import { Lamp, Tag, When } from '../../parts/marks.tsx';
import { Table } from '../../parts/page.tsx';
import { Pager } from '../../parts/pager.tsx';
import { Prose } from '../../parts/prose.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { TestLink } from '../../parts/test-link.tsx';
import { type Tone, traceUrl } from '../../parts/vocabulary.ts';

const STATES: Record<GateDecision['state'], { label: string; tone: Tone }> = {
  success: { label: 'Passed', tone: 'good' },
  pending: { label: 'Waiting', tone: 'info' },
  failure: { label: 'Blocked', tone: 'bad' },
};

function Judged({
  tests,
  isExcused,
  project,
}: {
  tests: JudgedTest[];
  isExcused: boolean;
  project?: string;
}) {
  return keyed(tests).map(([key, { verdict, why, ...test }]) => (
    <li key={key}>
      <div className="row">
        <TestLink test={{ ...test, project }} />
        <Tag tone={isExcused ? 'good' : 'bad'}>
          {isExcused ? 'excused' : 'not excused'}: {verdict.replaceAll('_', ' ')}
        </Tag>
      </div>
      <p className="muted">
        <Prose text={why} />
      </p>
    </li>
  ));
}

function Row({ decision }: { decision: GateDecision }) {
  const { trace_id, project, state, title, commit, pull_request, time, excused, not_excused } = decision;
  const failed = excused.length + not_excused.length;
  return (
    <tr>
      <td className="main">
        <Link to={traceUrl(trace_id)}>{buildName(decision)}</Link>{' '}
        {pull_request && <Tag>pull request #{pull_request}</Tag>}
        <p className="muted">
          <Prose text={title} />
        </p>
        {failed > 0 && (
          <details className="judged">
            <summary>
              {counted(failed, 'failed test')}, {excused.length} excused
            </summary>
            <ul className="plain">
              <Judged tests={not_excused} isExcused={false} project={project} />
              <Judged tests={excused} isExcused project={project} />
            </ul>
          </details>
        )}
      </td>
      <td>
        <Lamp tone={STATES[state].tone}>{STATES[state].label}</Lamp>
      </td>
      <td>
        <CommitLink commit={commit} project={project} />
      </td>
      <td className="muted">{project}</td>
      <td className="muted">
        <When time={time} />
      </td>
    </tr>
  );
}

export function GateDecisions() {
  const [project] = useFilter('project');
  const [before] = useFilter('before');
  const list = useApi<{ decisions: GateDecision[]; older?: number }>(
    '/api/gate/decisions',
    { project, before },
    { everyMs: before ? false : 5 * LIVE_MS },
  );
  return (
    <>
      <Loaded query={list}>
        {({ decisions }) =>
          decisions.length === 0 ? (
            <Empty title="No decisions" Icon={GitMerge}>
              A project with <code>gate: true</code> gets one for each build. To see what the gate would have
              excused so far, run <code>signalbox gate try</code>.
            </Empty>
          ) : (
            <div className="card flush tall-rows">
              <Table columns={['Build', 'Decision', 'Commit', 'Project', 'When']}>
                {decisions.map((decision) => (
                  <Row key={decision.trace_id} decision={decision} />
                ))}
              </Table>
            </div>
          )
        }
      </Loaded>
      <Pager older={list.data?.older} />
    </>
  );
}
