import { Link } from 'react-router';
import type { TestRun } from '../../../schemas/api/test-runs.ts';
import { shortCommit } from '../../../text/wording.ts';
import { buildName, jobName } from '../../parts/build-names.tsx';
import { Card } from '../../parts/page.tsx';
import { entriesOf, traceUrl } from '../../parts/vocabulary.ts';
import { TEST_OUTCOMES } from './outcomes.ts';

const CHANGES = 'Pull requests and other branches';

/** Each job of a mainline has a strip. Changes come and go, so they share the last. */
function stripsOf(runs: TestRun[]): [string, TestRun[]][] {
  const strips = new Map<string, TestRun[]>();
  for (const run of runs.toReversed()) {
    const { is_mainline, job = '', branch } = run;
    const place = [jobName(job), branch && !jobName(job).endsWith(`/${branch}`) && `on ${branch}`];
    const name = is_mainline ? place.filter(Boolean).join(' ') : CHANGES;
    strips.set(name, [...(strips.get(name) ?? []), run]);
  }
  return [...strips].sort(([a], [b]) => Number(a === CHANGES) - Number(b === CHANGES) || a.localeCompare(b));
}

function Square({ run }: { run: TestRun }) {
  const { label, tone, sign } = TEST_OUTCOMES[run.outcome];
  const name = `${buildName(run)}${run.commit ? ` at ${shortCommit(run.commit)}` : ''}: ${label}`;
  return (
    // The table below has the same links for the keyboard.
    <Link
      className={`square ${tone}`}
      to={traceUrl(run.trace_id)}
      title={name}
      aria-label={name}
      tabIndex={-1}
    >
      {sign}
    </Link>
  );
}

export function Strips({ runs }: { runs: TestRun[] }) {
  const legend = entriesOf(TEST_OUTCOMES)
    .filter(([outcome]) => runs.some((run) => run.outcome === outcome))
    .map(([outcome, { label, tone, sign }]) => (
      <span key={outcome} className="titled">
        <span className={`square ${tone}`}>{sign}</span>
        {label}
      </span>
    ));
  return (
    <Card title="Build by build, oldest first" aside={legend}>
      <dl className="fields strips">
        {stripsOf(runs).map(([name, strip]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className="squares">
              {strip.map((run) => (
                <Square key={run.trace_id} run={run} />
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
