import type { PostedReport } from '../../../schemas/api/console.ts';
import type { TaskStatus } from '../../../schemas/api/traces.ts';
import type { Evidence, Finding, Report, Severity, Suggestion } from '../../../schemas/report.ts';
import { testName } from '../../../text/test-names.ts';
import { Code, Diff } from '../../parts/code.tsx';
import { keyed } from '../../parts/keyed.ts';
import { Outside, Tag } from '../../parts/marks.tsx';
import { Prose } from '../../parts/prose.tsx';
import { TaskNotice } from '../../parts/task.tsx';
import type { Tone } from '../../parts/vocabulary.ts';
import { Plot } from './plot.tsx';

const SEVERITIES: Record<Severity, Tone> = { info: 'info', warning: 'warn', error: 'bad' };

const Place = ({ of: { file, line } }: { of: Pick<Finding, 'file' | 'line'> }) =>
  file && <code>{line ? `${file}:${line}` : file}</code>;

const ByModel = ({ of }: { of: Pick<Finding, 'origin'> }) =>
  of.origin === 'model' && <Tag tone="busy">by a model</Tag>;

const Listing = ({ text, isDiff }: { text: string; isDiff: boolean }) =>
  isDiff ? <Diff diff={text} /> : <Code text={text} />;

const SuggestionPart = ({ suggestion }: { suggestion: Suggestion }) => (
  <section>
    <h3>
      <Prose text={suggestion.title ?? 'Suggestion'} /> <Place of={suggestion} /> <ByModel of={suggestion} />
    </h3>
    <Listing text={suggestion.content} isDiff={suggestion.type === 'diff_patch'} />
  </section>
);

const FindingItem = ({ finding }: { finding: Finding }) => (
  <li>
    {finding.severity !== 'info' && <Tag tone={SEVERITIES[finding.severity]}>{finding.severity}</Tag>}{' '}
    <Place of={finding} /> {finding.test && <code>{testName(finding.test)}</code>}{' '}
    <Prose text={finding.message} /> <ByModel of={finding} />
    {finding.suggestion && <SuggestionPart suggestion={finding.suggestion} />}
  </li>
);

const Grid = ({ columns, rows }: NonNullable<Evidence['table']>) => (
  <div className="scrolls">
    <table>
      <thead>
        <tr>
          {keyed(columns).map(([key, column]) => (
            <th key={key}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {keyed(rows).map(([rowKey, row]) => (
          <tr key={rowKey}>
            {keyed(row).map(([key, cell]) => (
              <td key={key}>
                <Prose text={cell} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

function EvidencePart({ evidence }: { evidence: Evidence }) {
  const { title, url, text, series = [], items = [], table, code, language } = evidence;
  return (
    <section>
      <h3>
        <Outside url={url}>
          <Prose text={title} />
        </Outside>{' '}
        <ByModel of={evidence} />
      </h3>
      {text && (
        <p>
          <Prose text={text} />
        </p>
      )}
      {series.length > 1 && <Plot series={series} marks={evidence.marks} />}
      {items.length > 0 && (
        <ul>
          {keyed(items).map(([key, item]) => (
            <li key={key}>
              <Prose text={item} />
            </li>
          ))}
        </ul>
      )}
      {table && table.rows.length > 0 && <Grid {...table} />}
      {code && <Listing text={code} isDiff={language === 'diff'} />}
    </section>
  );
}

const Body = ({ report: { title, summary, findings, evidence, suggestions } }: { report: Report }) => (
  <>
    <h2>
      <Prose text={title} />
    </h2>
    {summary && (
      <p>
        <Prose text={summary} />
      </p>
    )}
    {findings.length > 0 && (
      <ul>
        {keyed(findings).map(([key, finding]) => (
          <FindingItem key={key} finding={finding} />
        ))}
      </ul>
    )}
    {keyed(evidence).map(([key, each]) => (
      <EvidencePart key={key} evidence={each} />
    ))}
    {keyed(suggestions).map(([key, suggestion]) => (
      <SuggestionPart key={key} suggestion={suggestion} />
    ))}
  </>
);

export function PostedReportCard({
  posted: { agent, report, deliveries, undeliverable },
  replies,
}: {
  posted: PostedReport;
  replies: TaskStatus[];
}) {
  return (
    <article className="card report" aria-label={`Report by ${agent}`}>
      <header className="muted">
        <div className="row">
          <span>
            Report by <strong>{agent}</strong>
          </span>
          {report?.verdict && (
            <Tag tone={report.all_clear ? 'good' : 'info'}>{report.verdict.replaceAll('_', ' ')}</Tag>
          )}
        </div>
        <div className="row">
          {deliveries.length === 0 &&
            (replies.some(({ state }) => state === 'done') ? 'Posted' : 'Not posted')}
          {deliveries.map(({ connection, place, url }) => (
            <Outside key={connection} url={url}>
              Posted to {place}
            </Outside>
          ))}
        </div>
      </header>
      {replies.map((task) => task.state !== 'done' && <TaskNotice key={task.name} task={task} />)}
      {undeliverable.map((reason) => (
        <p key={reason} className="notice quiet">
          Not posted: {reason}
        </p>
      ))}
      {report ? (
        <Body report={report} />
      ) : (
        <p>This report is private: it answers a person's editor, or an issue with a security level.</p>
      )}
    </article>
  );
}
