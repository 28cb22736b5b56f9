import type { FailedTests as Tests } from '../../../schemas/api/console.ts';
import { counted } from '../../../text/wording.ts';
import { keyed } from '../../parts/keyed.ts';
import { Tag } from '../../parts/marks.tsx';
import { Card } from '../../parts/page.tsx';
import { TestLink } from '../../parts/test-link.tsx';

/** A report has to fit a comment, so it names only a few. */
export function FailedTests({ tests, project }: { tests: Tests; project?: string }) {
  const { total, failed, failures } = tests;
  const unnamed = failed - failures.filter(({ retried }) => !retried).length;
  return (
    <Card
      title="Failed tests"
      aside={failed > 0 && `${failed.toLocaleString('en')} of ${counted(total, 'test')}`}
    >
      <ul className="failed-tests">
        {keyed(failures).map(([key, { retried, job, ...test }]) => (
          <li key={key}>
            <div>
              <TestLink test={{ ...test, project }} />
            </div>
            {job && <Tag>{job}</Tag>}
            {retried && <Tag tone="warn">passed on a retry</Tag>}
          </li>
        ))}
      </ul>
      {unnamed > 0 && (
        <p className="muted">
          The names of {counted(unnamed, 'further failure')} were not kept, or not sent.
        </p>
      )}
    </Card>
  );
}
