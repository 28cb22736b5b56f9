import { FlaskConical } from 'lucide-react';
import { Fragment } from 'react';
import { useOutletContext } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import type { Report } from '../../../schemas/report.ts';
import type { ProofRun, ProofWorkings } from '../../../schemas/workings.ts';
import { counted, shortCommit } from '../../../text/wording.ts';
import { CommitLink } from '../../parts/build-names.tsx';
import { keyed } from '../../parts/keyed.ts';
import { Lamp, Tag } from '../../parts/marks.tsx';
import { Card, Table } from '../../parts/page.tsx';
import { Prose } from '../../parts/prose.tsx';
import { Empty } from '../../parts/states.tsx';
import { entriesOf, type Tone } from '../../parts/vocabulary.ts';

const OUTCOMES: Record<ProofRun['outcome'], { label: string; tone: Tone }> = {
  fail: { label: 'failed', tone: 'bad' },
  pass: { label: 'passed', tone: 'good' },
  skip: { label: 'said nothing', tone: 'quiet' },
};

type Numbered = ProofRun & { number: number };

export const proofsIn = ({ reports }: TraceSteps) =>
  reports.flatMap(({ route, report }) =>
    report?.workings?.proof ? { route, report, proof: report.workings.proof } : [],
  );

const Squares = ({ runs }: { runs: Numbered[] }) => (
  <div className="squares numbered">
    {runs.map(({ number, outcome }) => (
      <span
        key={number}
        className={`square ${OUTCOMES[outcome].tone}`}
        title={`Run ${number} ${OUTCOMES[outcome].label}`}
      >
        {number}
      </span>
    ))}
  </div>
);

const tallyOf = (runs: ProofRun[]) =>
  entriesOf(OUTCOMES)
    .map(([outcome, { label }]) => [runs.filter((run) => run.outcome === outcome).length, label])
    .flatMap(([count, label]) => (count ? `${count} ${label}` : []))
    .join(', ');

const Reasons = ({ runs }: { runs: ProofRun[] }) =>
  [...new Set(runs.flatMap(({ why }) => why ?? []))].map((why) => (
    <p key={why} className="muted sentence">
      {why}
    </p>
  ));

const NotRun = ({ count }: { count: number }) =>
  count > 0 && (
    <tr>
      <td className="main muted" colSpan={3}>
        ⋮ {counted(count, 'commit')} not run
      </td>
    </tr>
  );

interface CommitsProps {
  proof: ProofWorkings;
  runs: Numbered[];
  culprit?: string;
  project?: string;
}

function Commits({ proof: { commits, searched }, runs, culprit, project }: CommitsProps) {
  const placeAt = (index: number) => (index < 0 ? -1 : (commits[index]?.place ?? searched));
  return (
    <Table columns={['Commit, newest first', 'Runs, by their number', 'Outcome']}>
      {keyed(commits).map(([index, { commit, subject, place }]) => {
        const own = runs.filter((run) => run.commit === commit);
        return (
          <Fragment key={commit}>
            <NotRun count={placeAt(index) - placeAt(index - 1) - 1} />
            <tr>
              <td className="main">
                <CommitLink commit={commit} project={project} /> {subject} {place === 0 && <Tag>built</Tag>}{' '}
                {place === undefined && <Tag>before the suspects</Tag>}{' '}
                {commit === culprit && <Tag tone="bad">culprit</Tag>}
                <Reasons runs={own} />
              </td>
              <td>
                <Squares runs={own} />
              </td>
              <td>{tallyOf(own)}</td>
            </tr>
          </Fragment>
        );
      })}
      <NotRun count={searched - placeAt(commits.length - 1) - 1} />
    </Table>
  );
}

const Narrowing = ({ runs }: { runs: Numbered[] }) =>
  runs[0] && (
    <Card
      title={`With parts of ${shortCommit(runs[0].commit)} undone`}
      aside="A pass means that the fault is in that part"
    >
      <Table columns={['Undone', 'Run', 'Outcome']}>
        {runs.map((run) => (
          <tr key={run.number}>
            <td className="main">
              {counted(run.undone?.length ?? 0, 'hunk')} in{' '}
              <span className="commit">{[...new Set(run.undone)].join(', ')}</span>
              <Reasons runs={[run]} />
            </td>
            <td>
              <Squares runs={[run]} />
            </td>
            <td>
              <Lamp tone={OUTCOMES[run.outcome].tone}>{OUTCOMES[run.outcome].label}</Lamp>
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );

function Proof({ report, proof, project }: { report: Report; proof: ProofWorkings; project?: string }) {
  const runs = proof.runs.map((run, index) => ({ ...run, number: index + 1 }));
  const culprit = report.verdict === 'proved' ? report.suspects[0]?.commit : undefined;
  const sum = `${counted(runs.length, 'run')}, with ${counted(proof.searched, 'commit')} under suspicion`;
  return (
    <>
      <Card title="The failing tests, run again in the sandbox" aside={sum}>
        <p className={`notice ${report.verdict === 'unproved' ? 'quiet' : 'info'}`}>
          <span>
            {/* A proof that fails keeps the title of the claim that it tested. */}
            {report.verdict === 'unproved' ? 'These runs prove nothing.' : <Prose text={report.title} />}
          </span>
        </p>
        <Commits
          proof={proof}
          runs={runs.filter(({ undone }) => !undone)}
          culprit={culprit}
          project={project}
        />
      </Card>
      <Narrowing runs={runs.filter(({ undone }) => undone)} />
    </>
  );
}

export function TraceProof() {
  const trace = useOutletContext<TraceSteps>();
  const proofs = proofsIn(trace);
  if (proofs.length > 0)
    return proofs.map(({ route, ...each }) => <Proof key={route} {...each} project={trace.project} />);
  return (
    <Empty title="No runs to show" Icon={FlaskConical}>
      With <code>prove: true</code> in a project's sandbox, a build's failing tests are run at earlier
      commits. The runs are shown here once that has ended.
    </Empty>
  );
}
