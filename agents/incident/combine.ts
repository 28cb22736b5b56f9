import { Report } from '../../schemas/report.ts';
import { counted, oneLine } from '../../text/wording.ts';
import { sumOf } from '../analysis/ranking.ts';
import type { Analysis } from './analysis.ts';
import { alertNames } from './evidence.ts';
import { type Incident, subjectOf } from './incident.ts';
import { answerOf, reportOn } from './report.ts';

const VERDICTS = ['likely_change', 'possible_change', 'no_change', 'unknown'];
/** With more incidents than this, each shows only its first pieces of evidence. */
const [FEW, SHORT] = [3, 3];

/** One report on the several incidents of a notification. Those past the limit are only named. */
export function combine(analyses: Analysis[], unanalysed: Incident[]): Report {
  const incidents = [...analyses.map(({ incident }) => incident), ...unanalysed];
  const parts = analyses
    .map((analysis) => ({
      subject: subjectOf(analysis.incident),
      ...reportOn(analysis, { namesAlerts: false }),
    }))
    .sort((a, b) => VERDICTS.indexOf(a.verdict ?? '') - VERDICTS.indexOf(b.verdict ?? ''));
  const answers = new Set(analyses.map(answerOf));
  const names = [...new Set(incidents.map(({ name }) => name))];
  const isOver = incidents.every(({ resolvedAt }) => resolvedAt !== undefined);
  const subject = `${oneLine(names.slice(0, 3).join(', '), 100)}${names.length > 3 ? ' and more' : ''}`;
  const count = counted(
    sumOf(incidents, ({ alerts }) => alerts.length),
    'alert',
  );
  const isOne = answers.size === 1 && unanalysed.length === 0;

  const findings = parts.map(({ title, findings }) => ({
    message: [`${title}.`, ...findings.map(({ message }) => message)].join(' '),
  }));
  if (unanalysed.length > 0)
    findings.push({
      message: `Not analysed, as only the first ${analyses.length} are: ${unanalysed.map(subjectOf).join(', ')}.`,
    });
  const suspects = parts.flatMap((part) => part.suspects);
  return Report.parse({
    title: `${subject} (${count})${isOver ? ', resolved' : ''}: ${isOne ? [...answers][0] : 'each has its own finding'}`,
    verdict: parts[0]?.verdict,
    all_clear: isOver,
    cause: isOne ? parts[0]?.cause : undefined,
    findings,
    evidence: [
      {
        title: count,
        origin: 'metrics',
        items: incidents.map((each) => [subjectOf(each), ...alertNames(each)].join(' ')),
      },
      ...parts.flatMap(({ subject, evidence }) =>
        evidence
          .slice(0, parts.length > FEW ? SHORT : undefined)
          .map((each) => ({ ...each, title: `${subject}: ${each.title}` })),
      ),
    ],
    suspects: suspects.filter(
      ({ commit }, index) => suspects.findIndex((each) => each.commit === commit) === index,
    ),
  });
}
